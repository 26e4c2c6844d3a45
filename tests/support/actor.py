"""A stand-in for a language model that sees nothing but the prompt, and gives one answer to one prompt.

It invites people to whatever its own persona is hosting, and goes to whatever its prompt shows an invitation to.
So if an invitation leads to attendance, the prompts must have carried it there.
"""

import json
import re
from random import Random

TURNS = 8
HOSTING = re.compile(r"These days: .*?hosting (an? .+?) at (.+?) on (?:\w+, )?(\w+ \d+),? from (\d+)(?::\d\d)? ([ap])m")
INVITATION = re.compile(r"Please come to my (.+?) at (.+?) on (\w+ \d+) at (\d\d):00")


def act(prompt):
    rng = Random(prompt)
    for cue, answer in (
        ('{"ratings"', ratings),
        ('{"questions"', questions),
        ('{"insights"', insights),
        ("in 5 to 8 parts", day),
        ('{"parts"', hours),
        ('{"steps"', steps),
        ('{"thought"', reaction),
        ('{"words"', speech),
    ):
        if cue in prompt:
            return answer(prompt, rng)
    return {"answer": "I remember this: " + " ".join(re.findall(r"^- (.*)", prompt, re.MULTILINE))[:1500]}


def listed(prompt, heading):
    return json.loads("[" + re.search(rf"^{heading}[^:\n]*: (.*)", prompt, re.MULTILINE)[1] + "]")


def ratings(prompt, rng):
    """Blind to content, so that an invitation gets no help from its rating."""
    return {"ratings": [rng.choice([1, 2, 2, 3, 3, 4]) for _ in range(int(re.search(r"exactly (\d+)", prompt)[1]))]}


def questions(prompt, rng):
    return {"questions": ["Who do I spend my time with?", "What am I working on?", "What is going on in town?"]}


def insights(prompt, rng):
    numbers = range(1, len(re.findall(r"^\d+\. ", prompt, re.MULTILINE)) + 1)
    text = "I notice pattern {} in how the people around me spend their days, and it matters to me."
    return {
        "insights": [
            {"insight": text.format(rng.randrange(1000)), "evidence": rng.sample(numbers, min(3, len(numbers)))}
            for _ in range(5)
        ]
    }


def hosted(prompt):
    """The title, place, date and hour of what the persona is hosting."""
    match = HOSTING.search(prompt)
    return match and (match[1].partition(" ")[2], match[2], match[3], int(match[4]) % 12 + 12 * (match[5] == "p"))


def with_invitations(plan, prompt, today):
    for title, place, date, hour in filter(None, [hosted(prompt), *INVITATION.findall(prompt)]):
        if date == today and place in listed(prompt, "Places that you know"):
            plan.setdefault(int(hour) + 1, plan[max(h for h in plan if h <= max(int(hour), min(plan)))])
            plan[int(hour)] = (f"joining in the {title}", place)
    parts = [{"start": f"{hour:02}:00", "activity": plan[hour][0], "place": plan[hour][1]} for hour in sorted(plan)]
    return {"parts": parts, "bedtime": "23:00"}


def day(prompt, rng):
    home = re.search(r"^Home: (.+?)(?: \(|$)", prompt, re.MULTILINE)[1]
    out = [
        place
        for place in listed(prompt, "Places that you know")
        if not re.search("Green|Cottage|House|End|Lo[dfw]", place)
    ]
    plan = {7: ("getting ready for the day", home), 20: ("winding down for the evening", home)}
    plan |= {hour: ("getting on with the day's work", rng.choice(out or [home])) for hour in (8, 12, 14, 17)}
    return with_invitations(plan, prompt, re.search(r"^Plan \w+, (\w+ \d+)", prompt, re.MULTILINE)[1])


def hours(prompt, rng):
    outline = {int(h): (a, p) for h, a, p in re.findall(r"^- (\d\d):\d\d (.+) \((.+)\)$", prompt, re.MULTILINE)}
    since = int(re.search(r"from (\d\d):\d\d until bedtime", prompt)[1])
    plan = {
        hour: outline[max(h for h in outline if h <= max(hour, min(outline)))] for hour in range(min(since, 22), 23)
    }
    return with_invitations(plan, prompt, re.search(r"^Your plan for \w+, (\w+ \d+)", prompt, re.MULTILINE)[1])


def steps(prompt, rng):
    spots = [spot for spot in listed(prompt, "Spots at") if "bathroom" not in spot]
    room = [spot for spot in spots if spot.partition(":")[0] == spots[0].partition(":")[0]]
    planned = re.search(r"you will be (.+?) at .+\. Break", prompt)
    left, found = int(re.search(r"(\d+) minutes(?: into|, in) steps", prompt)[1]), []
    while left > 0:
        minutes = min(left, rng.choice([5, 10, 15]))
        activity = f"{planned[1] if planned else 'passing the time'}, part {len(found) + 1}"
        found.append({"activity": activity, "spot": rng.choice(room), "minutes": minutes})
        left -= minutes
    return {"steps": found}


def reaction(prompt, rng):
    near = re.findall(r"^- ([^:\n]+):", prompt.partition("Near you:")[2], re.MULTILINE)
    talk_to = rng.choice(near) if near and (hosted(prompt) or rng.random() < 0.3) else None
    return {"thought": "I could do with a word with someone.", "talk_to": talk_to, "instead": None}


def speech(prompt, rng):
    so_far = prompt.partition("The conversation so far:")[2]
    words = (
        f"I have been thinking about topic {rng.randrange(10**6)} since the morning, and I wonder what you make of it."
    )
    if (own := hosted(prompt)) and "Please come" not in so_far:
        words = "Please come to my {} at {} on {} at {:02}:00.".format(*own)
    return {"words": words, "leaving": so_far.count(" said to ") >= TURNS - 1}
