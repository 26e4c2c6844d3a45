"""Ways to organise a team. Each is a function from a team and a job to a report."""

from townsfolk.worlds.team.judge.patterns import chains, managers, media, peers
from townsfolk.worlds.team.judge.team import Pattern

PATTERNS: dict[str, Pattern] = {
    each.__name__: each
    for each in (
        *(chains.single, chains.callin, chains.pipeline, chains.handoff, chains.review),
        *(peers.vote, peers.debate, peers.consensus, peers.brainstorm, peers.panel, peers.groupchat, peers.topk),
        *(managers.manager, managers.hierarchy, managers.contract),
        *(media.pool, media.blackboard),
    )
}
