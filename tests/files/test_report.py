from firststory.files import ReadReport, read, read_batches


def test_the_report_gives_the_count_the_dates_and_the_columns(tmp_path):
    path = tmp_path / "a.csv"
    path.write_text("Date,Time,Headline,text,summary,Reach\n2026-03-04,09:15,Fire,Two hurt,Hurt,5\n,,Rain,Wet,,7\n")
    report, stories = ReadReport(), read(path)
    assert list(read_batches([path], report=report)) == [list(stories)]
    assert report == stories.report
    assert str(report) == (
        "Read 2 stories, 4 Mar 2026, 1 undated. Columns used: Date + Time as time, Headline as title, text. "
        "Ignored: summary, Reach."
    )


def test_the_range_of_dates_does_not_depend_on_their_order():
    stories = read([{"title": "Fire", "time": f"2026-03-0{day}"} for day in (5, 2, 9, 4)])
    list(stories)
    assert str(stories.report) == "Read 4 stories, 2–9 Mar 2026. Columns used: title, time."
