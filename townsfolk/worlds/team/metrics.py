"""A team's figures, in a sentence."""

from townsfolk.judges.base import Metrics


def headline(metrics: Metrics) -> str:
    if "ticks" not in metrics:
        return f"The team has handed nothing in yet, after {metrics['messages']} messages."
    score = metrics.get("score")
    result = "The work has no score" if score is None else f"The team scored {score:.0%}"
    trouble = [f" {metrics['dead_letters']} were dead letters."] if metrics["dead_letters"] else []
    trouble += [f" It ran out of {what}." for what in ("budget", "time") if metrics.get(f"out_of_{what}")]
    if rejected := metrics.get("rejected"):
        trouble.append(f" {rejected} of its parts were sent back and never mended, so they are not handed in.")
    if pages := metrics.get("pages"):
        trouble.append(f" {metrics['whole_pages']} of {pages} pages have a translation with their formatting whole.")
    if files := metrics.get("files"):
        trouble.append(f" Shared files: {files}, which `townsfolk export RUN files --out FOLDER` writes out.")
    if metrics.get("stalled"):
        trouble.append(" It was stopped because it made no progress: turn after turn brought nothing new.")
    elif jobs := metrics.get("stalled_jobs"):
        trouble.append(f" It made no progress in {jobs} of its jobs, which ended early.")
    return (
        f"{result}, in {metrics['ticks']} ticks and {metrics['messages']} messages.{''.join(trouble)} "
        f"Its contexts and answers, without the prompts' fixed wording, came to about {metrics['tokens']:,} tokens."
    )
