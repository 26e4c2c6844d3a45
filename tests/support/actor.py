"""A stand-in for a language model that sees nothing but the prompt, and gives one answer to one prompt.

It invites people to whatever its own persona is hosting, and goes to whatever its prompt shows an invitation to.
So if an invitation leads to attendance, the prompts must have carried it there.
"""

import json
import re
from datetime import datetime
from random import Random

TURNS = 8
HOSTING = re.compile(
    r"These days.*?: .*?hosting (an? .+?) at (.+?) on (?:\w+, )?(\w+ \d+),? from (\d+)(?::\d\d)? ([ap])m"
)
INVITATION = re.compile(r"Please come to my (.+?) at (.+?) on (\w+ \d+) at (\d\d):00")
IN_THE_DIARY = re.compile(r"^\d+\. \w+, (\w+ \d+), (\d\d):00: joining in the (.+) \((.+)\)$", re.MULTILINE)


def act(prompt):
    rng = Random(prompt)
    for cue, answer in (
        ("You have just left a conversation", summary),
        ('{"ratings"', ratings),
        ('{"questions"', questions),
        ('{"insights"', insights),
        ("Plan your day", day),
        ("Something has come up", hours),
        ('{"steps"', steps),
        ("Decide how to react", reaction),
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


def gatherings(prompt):
    noted = [(title, place, date, hour) for date, hour, title, place in IN_THE_DIARY.findall(prompt)]
    found = filter(None, [hosted(prompt), *INVITATION.findall(prompt), *noted])
    return [each for each in found if each[1] in listed(prompt, "Places that you know")]


def with_invitations(plan, prompt, today):
    for title, place, date, hour in gatherings(prompt):
        if date == today:
            plan.setdefault(int(hour) + 1, plan[max(h for h in plan if h <= max(int(hour), min(plan)))])
            plan[int(hour)] = (f"joining in the {title}", place)
    parts = [{"start": f"{hour:02}:00", "activity": plan[hour][0], "place": plan[hour][1]} for hour in sorted(plan)]
    return {"parts": parts, "bedtime": "23:00"}


def summary(prompt, rng):
    """As long as a model's, and blind to content: only the diary can carry an invitation to its day."""
    today, lines = re.search(r"0 is \w+, (\w+ \d+)", prompt)[1], prompt.rpartition("The conversation")[2]
    others = re.findall(r"^- ([^:\n]+):", prompt.partition("What you knew of these")[2], re.MULTILINE)
    day_of = lambda date: datetime.strptime(f"{date} 2024", "%B %d %Y")  # noqa: E731
    commitments = [
        {"what": f"joining in the {title}", "days_from_today": days, "time": f"{hour}:00", "where": place}
        for title, place, date, hour in INVITATION.findall(lines)
        if (days := (day_of(date) - day_of(today)).days) >= 0 and place in listed(prompt, "Places that you know")
    ]
    return {
        "summary": f"We went over topic {rng.randrange(10**6)}, which has been on both our minds since the morning. "
        "Neither of us had much that was new to say about it, and we agreed to leave it there.",
        "ratings": [rng.choice([1, 2, 2, 3, 3, 4]) for _ in range(lines.count(" said to "))],
        "notes": [
            {"person": name, "note": "Friendly, with a good deal on their mind, and always ready to stop for a word."}
            for name in others
        ],
        "commitments": commitments,
        "replan": rng.random() < 0.1,
    }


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
    found = re.findall(r"^- (\d\d):\d\d (?!sleeping)(.+) \((.+)\)$", prompt, re.MULTILINE)
    plan = {int(hour): (activity, place) for hour, activity, place in found}
    before, today = dict(plan), re.search(r"^Your plan for \w+, (\w+ \d+)", prompt, re.MULTILINE)[1]
    answer = with_invitations(plan, prompt, today) if plan else {"bedtime": "23:00"}
    return answer | {"parts": []} if plan == before else answer


def steps(prompt, rng):
    spots = [spot for spot in listed(prompt, "Spots at") if "bathroom" not in spot]
    room = [spot for spot in spots if spot.partition(":")[0] == spots[0].partition(":")[0]]
    planned = re.findall(r"^- \d\d:\d\d (.+) \(", prompt, re.MULTILINE)
    left, found = int(re.search(r"(\d+) minutes (?:from .* )?into steps", prompt)[1]), []
    while left > 0:
        minutes = min(left, rng.choice([10, 15, 20]))
        activity = f"{planned[0] if planned else 'passing the time'}, part {len(found) + 1}"
        found.append(
            {"activity": activity, "spot": rng.choice(room), "minutes": minutes, "meet": [], "leaves_it": None}
        )
        left -= minutes
    return {"steps": found}


def reaction(prompt, rng):
    near = re.findall(r'"([^"]+)"', prompt.partition("You could go up to")[2].partition("\n")[0])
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
