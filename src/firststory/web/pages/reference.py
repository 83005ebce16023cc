"""The API's reference page, drawn from its OpenAPI schema."""

from collections import defaultdict

from fastapi import APIRouter, Request, Response

from firststory.web.jinja import render

router = APIRouter()


@router.get("/docs")
def reference_page(request: Request) -> Response:
    schema, topics = request.app.openapi(), defaultdict(list)
    for path, operations in schema["paths"].items():
        for method, operation in operations.items():
            topics[operation["tags"][0]].append((method.upper(), path, operation))
    return render(request, "reference.html", topics=topics, records=schema["components"]["schemas"])
