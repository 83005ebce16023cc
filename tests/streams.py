"""Made-up streams of any length, for tests that need more stories than the sample has."""

import random
from datetime import UTC, datetime, timedelta

from firststory import Story

PLACES = ["Lisbon", "Porto", "Nairobi", "Osaka", "Lima", "Turku", "Dublin", "Hanoi", "Quito", "Accra", "Perth"]
DAYS = ["Monday", "Tuesday", "Friday", "yesterday", "last week"]


def invented_word(chance):
    return "".join(chance.choice("bdfgklmnprtv") + chance.choice("aiou") for _ in range(3))


def made_up(size, seed=0):
    """Events of a few stories each, over a vocabulary that never stops growing."""
    chance = random.Random(seed)
    common = [invented_word(chance) for _ in range(60)]
    events, stories = [], []
    for position in range(size):
        if not events or chance.random() < 0.35:
            name = f"{invented_word(chance).title()} {invented_word(chance).title()}"
            events.append((position, chance.choice(PLACES), name, [invented_word(chance) for _ in range(9)]))
        event, place, name, own = chance.choice(events[-12:])
        words = chance.choices(own, k=12) + chance.choices(common, k=8) + [invented_word(chance)]
        chance.shuffle(words)
        text = f"The {' '.join(words[:9])} in {place} on {chance.choice(DAYS)}, said {name}. A {' '.join(words[9:])}."
        time = datetime(2026, 3, 2, tzinfo=UTC) + timedelta(minutes=20 * position)
        title, source = f"The {' '.join(chance.sample(own, 4))}", f"paper{chance.randrange(6)}.example"
        stories.append(
            Story(id=f"s{position}", title=title, text=text, time=time, source=source, lang="en", event=event)
        )
    return stories


def with_filler():
    """Five publishers run one betting advert, and then two report a quake and one a steel mill's job cuts."""
    advert = (
        "Ohio Zappobet promo code: claim ${}00 in bonus bets for the game on Sunday",
        "Sign up with the Zappobet bonus code.",
    )
    rows = [(advert[0].format(n), f"{advert[1]} Offer {n} is for new users in Ohio.") for n in range(1, 6)]
    rows += [
        (
            "Earthquake kills twelve near Valparaiso on Sunday",
            "Rescuers searched collapsed houses in Chile after the earthquake.",
        ),
        ("Twelve dead in Valparaiso earthquake", "The earthquake destroyed houses across Chile, rescuers said."),
        ("Steel mill in Tornio to cut 300 jobs", "The steelmaker told its workers and their union of the layoffs."),
    ]
    return [
        {"id": n, "title": title, "text": text, "source": f"paper{n}.example", "time": f"2026-03-09T08:0{n}Z"}
        for n, (title, text) in enumerate(rows, 1)
    ]
