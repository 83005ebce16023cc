"""The page of a person or an organisation."""

from fastapi import APIRouter, Request, Response

from firststory.monitor.queries.entity_view import READ_FOR_ENTITIES
from firststory.web.jinja import render
from firststory.web.site import Named, Offset, Order, Store

PAGE = 20

router = APIRouter()


@router.get("/entity")
def entity_page(
    request: Request, monitor: Store, name: Named, order: Order = "matches", offset: Offset = 0
) -> Response:
    with monitor.views.transaction():
        view = monitor.entity(name, order=order, limit=PAGE, offset=offset)
        cards, histogram = monitor.views.cards(view.events), monitor.views.histogram(name=view.name)
    shown = {"order": order, "page_size": PAGE, "counted_in": READ_FOR_ENTITIES}
    return render(request, "entity.html", view=view, cards=cards, histogram=histogram, **shown)
