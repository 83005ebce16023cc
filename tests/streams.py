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
