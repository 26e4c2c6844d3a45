import json
import os
import signal
import time
from pathlib import Path

import pytest

import townsfolk as tf
from tests.support.runs import command
from tests.support.tools import (
    WORLD,
    leaving_no_process,
    needs_browser,
    needs_sandbox,
    own_server,
    results,
    settings_for,
)
from townsfolk.llm.settings import Limits
from townsfolk.runs.commands import Invocation, start
from townsfolk.runs.scenarios import Options
from townsfolk.sim.tools import LONGEST_RESULT, Browse, Run


@needs_browser
@pytest.mark.slow
def test_the_browser_keeps_to_the_named_sites_and_each_user_has_a_session(tmp_path):
    (secret := tmp_path / "secret.txt").write_text("swordfish")
    with own_server() as other:
        script = f"fetch('{other.url}/fetch'); new WebSocket('ws{other.url[4:]}/socket'); document.cookie = 'a=crumb'"
        pages = {
            "/": f'<a href="{other.url}/link">Away</a><img src="{other.url}/image"><script>{script}</script>',
            "/moved": f"-> {other.url}/redirect",
            "/cookie": "<script>document.write('Cookie: ' + document.cookie)</script>",
            "/long": "".join(f"<p>Line {number}" for number in range(400)),
        }
        with own_server(pages) as named, leaving_no_process() as seen:
            steps = [Browse(open=named.url), Browse(click="e2"), Browse(open=f"{named.url}/moved")]
            steps += [Browse(open=other.url), Browse(open=secret.as_uri())]
            steps += [(user, Browse(open=f"{named.url}/cookie")) for user in ("Ann", "Bo")]
            steps += [Browse(open=f"{named.url}/long"), Browse(start=10_000), Browse(click="e1")]
            run = tf.run(WORLD, settings=settings_for("browse", *steps, browser={"sites": named.url}))
    home, *barred, file, mine, theirs, long, rest, stale = results(run)
    assert 'link "Away"' in home.text
    assert other.requests == []
    assert all("That site is closed" in each.text for each in barred)
    assert file.failed
    assert "swordfish" not in file.text
    assert ("crumb" in mine.text, "crumb" in theirs.text) == (True, False)
    assert len(long.text) <= LONGEST_RESULT
    assert "For more, browse with start" in long.text
    assert "Line 399" in rest.text
    assert "The page has no ref 'e1'" in stale.text
    assert "chromium" in seen


@needs_browser
def test_a_run_file_alone_opens_no_site():
    with own_server() as site:
        settings = settings_for("browse", Browse(open=site.url), browser={"sites": site.url})
        path = start(WORLD, 0, None, Invocation(Options(settings), Limits(), pause_at=0)).path
        with pytest.warns(UserWarning, match=f"add --allow {site.url}"):
            tf.resume(path)
    assert site.requests == []


@needs_browser
def test_with_no_browser_a_run_is_refused_with_the_mend(monkeypatch):
    monkeypatch.setenv("TOWNSFOLK_CHROMIUM", "no-such-browser")
    with pytest.raises(tf.BadInput, match="no browser at no-such-browser; install Chromium"):
        tf.run(WORLD, settings=settings_for("browse"))


@pytest.mark.parametrize(
    "site", ["example.test", "http://*", "http://a.test;*", "file:///etc", "http://me:pw@a.test", "http://a.test:0"]
)
def test_a_site_is_one_host_on_the_web(site):
    with pytest.raises(tf.BadInput, match=r"browser.sites: .* is no address"):
        tf.run(WORLD, settings=settings_for("browse", browser={"sites": [site]}))


@needs_browser
@needs_sandbox
@pytest.mark.slow
@pytest.mark.parametrize("how", [signal.SIGINT, pytest.param(signal.SIGKILL, marks=pytest.mark.full)])
def test_a_run_that_is_broken_off_leaves_no_process_and_resumes_with_no_page(how, monkeypatch):
    calls = Browse(open="http://a.test/"), Run(command="sleep 100"), Browse(click="e2")
    settings = settings_for("browse run", *calls, pages={"a.test/index.html": "<button>Go</button>"})
    options = [word for key, value in settings.items() for word in ("--set", f"{key}={_toml(value)}")]
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2]))
    with leaving_no_process() as seen:
        process = command("run", os.fspath(WORLD), "--out", "a.db", *options, start_new_session=True)
        while process.poll() is None and "sleep" not in list(seen):
            time.sleep(0.1)
        os.killpg(process.pid, how)
        _, errors = process.communicate(timeout=60)
    assert {"chromium", "sleep"} <= set(seen)
    assert "Traceback" not in errors
    Path("box.sh").write_text("""echo started; echo '{"text": "run again"}'""")
    monkeypatch.setenv("TOWNSFOLK_SANDBOX", "sh box.sh")
    opened, again, lost = results(tf.resume("a.db"))
    assert 'button "Go"' in opened.text
    assert again.text == "run again"
    assert lost.text == "No page is open, since the browser is newly started. Open one of: http://a.test/"


def _toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{json.dumps(key)} = {json.dumps(each)}" for key, each in value.items()) + "}"
    return json.dumps(value)
