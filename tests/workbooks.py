"""Workbooks for tests, from a grid of cells for each sheet."""

import io

import openpyxl


def workbook(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for title, grid in sheets.items():
        sheet = book.create_sheet(title)
        for row in grid:
            sheet.append(row)
    book.save(file)
    return file.getvalue()
