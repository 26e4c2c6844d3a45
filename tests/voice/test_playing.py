"""`play --voice`, with a scripted audio endpoint on loopback."""

import json
import threading
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

import townsfolk as tf
from tests.voice.fakes import is_speech, sound_of, text_of
from tests.voice.stage import Keys, Stage
from townsfolk.api.options import invocation_from
from townsfolk.errors import BadInput
from townsfolk.integrations.voice import local, playing
from townsfolk.integrations.voice.console import VoiceConsole
from townsfolk.integrations.voice.remote import from_wav, to_wav
from townsfolk.integrations.voice.sound import SpeechFailed
from townsfolk.llm.access import Address
from townsfolk.llm.settings import ModelSettings

HERE = "http://127.0.0.1:1/v1"
SECRET = "sk-not-for-the-audio-endpoint"


class Audio(BaseHTTPRequestHandler):
    def do_POST(self):
        body, server = self.rfile.read(int(self.headers["content-length"])), self.server
        server.keys.add(self.headers["authorization"])
        if self.path == "/v1/audio/speech":
            server.lines.append(line := json.loads(body))
            # A server that streams does not know the length when it writes the header.
            wav = to_wav(sound_of(line["input"]))
            reply = b"RIFF\xff\xff\xff\xff" + wav[8:40] + b"\xff\xff\xff\xff" + wav[44:]
        else:
            server.forms.append(body[: body.index(b"RIFF")].decode())
            reply = json.dumps({"text": text_of(from_wav(body[body.index(b"RIFF") :]))}).encode()
        status, reply = server.faults.get(self.path.rpartition("/")[2], (200, reply))
        self.send_response(status)
        self.end_headers()
        self.wfile.write(reply)

    def log_message(self, *_):
        pass


@pytest.fixture
def audio(monkeypatch):
    """The endpoint, and a person who raises a hand at every chance and names the last choice."""
    prompts = []

    class Watched(VoiceConsole):
        def read(self, prompt):
            prompts.append(prompt)
            return super().read(prompt)

    def person():
        choices = prompts[-1].choices if prompts else ("0",)
        return sound_of("Wait!" if "0" in choices else choices[-1] if choices else "I am harmless.")

    monkeypatch.setattr(playing, "Devices", lambda: Stage(person))
    monkeypatch.setattr(playing, "Keyboard", Keys)
    monkeypatch.setattr(playing, "silero", lambda: is_speech)
    monkeypatch.setattr(playing, "VoiceConsole", Watched)
    with HTTPServer(("127.0.0.1", 0), Audio) as server:
        server.keys, server.lines, server.forms, server.faults = set(), [], [], {}
        server.options = ["--voice", "--speech-url", f"http://127.0.0.1:{server.server_port}/v1"]
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_a_game_through_an_endpoint_keeps_its_transcripts_and_verifies(cli, audio, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", SECRET)
    settings = ["--set=rules.first_phase=day", "--set=rules.talk_rounds=1", "--set=rules.max_rounds=1"]
    cli("play", "werewolf", "--as=Alma", "--seed=1", "--out=game.db", *settings, *audio.options)
    run = tf.verify("game.db")
    heard = {line for request in run.calls.request if request for line in request["heard"]}
    assert heard >= {"Wait!", "I am harmless.", "Hugo"}
    assert run.events.text.str.contains("Alma for Hugo").any()
    assert len({line["voice"] for line in audio.lines}) == 8
    assert audio.keys == {"Bearer none"}
    assert 'name="language"\r\n\r\nen' in audio.forms[0]


def test_openai_is_asked_for_no_model_that_it_retires(audio, monkeypatch):
    monkeypatch.setattr(Address, "is_openai", True)
    monkeypatch.setattr(playing.local, "Piper", lambda voices: "piper")
    with ExitStack() as stack:
        engines = playing._engines(playing.Speech(), Address(audio.options[-1], None), stack)
        assert (engines.synthesiser, engines.recogniser.transcribe(sound_of("Hugo"), "").text) == ("piper", "Hugo")
    assert "gpt-transcribe" in audio.forms[0]
    assert ('name="languages[]"' in audio.forms[0], 'name="language"' in audio.forms[0]) == (True, False)


@pytest.mark.parametrize(
    ("path", "fault", "message"),
    [
        ("speech", (401, b"{}"), "api_key_env"),
        ("speech", (400, b'{"error": "no such voice"}'), "no such voice"),
        ("speech", (200, b"<html>"), "WAV"),
        ("transcriptions", (200, b"[]"), "no text"),
    ],
)
def test_an_endpoint_that_will_not_do_is_refused_before_there_is_a_file(cli, audio, tmp_path, path, fault, message):
    audio.faults[path] = fault
    assert message in " ".join(cli("play", "werewolf", *audio.options, status=2).output.split())
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("url", "named", "main", "variable"),
    [
        (HERE, None, {}, None),
        (HERE, "OWN_KEY", {}, "OWN_KEY"),
        (HERE, None, {"base_url": HERE}, "OPENAI_API_KEY"),
        (HERE, None, {"base_url": HERE, "api_key_env": "OWN_KEY"}, "OWN_KEY"),
        (HERE, None, {"base_url": "http://127.0.0.1:2/v1", "api_key_env": "OWN_KEY"}, None),
        ("https://api.openai.com/v1/", None, {}, "OPENAI_API_KEY"),
    ],
)
def test_a_key_goes_only_where_it_is_meant_for(monkeypatch, url, named, main, variable):
    monkeypatch.setenv("OPENAI_API_KEY", SECRET)
    monkeypatch.setenv("OWN_KEY", "own")
    assert playing.address_of(url, playing.Speech(api_key_env=named), ModelSettings(**main)).key_variable == variable


def test_a_key_that_is_named_must_be_set():
    with pytest.raises(BadInput, match="UNSET_KEY"):
        playing.address_of(HERE, playing.Speech(api_key_env="UNSET_KEY"), ModelSettings())


@pytest.mark.parametrize(
    ("file", "settings", "bidding"),
    [(None, {}, True), (None, {"rules.floor": "seats"}, False), ("", {}, True), ('rules.floor = "seats"', {}, False)],
)
def test_the_floor_is_bid_for_unless_the_user_says_otherwise(file, settings, bidding):
    Path("own.toml").write_text(f'world = "werewolf"\n{file}')
    script = playing.with_hands(
        "werewolf" if file is None else "own.toml", None, 1, invocation_from({"settings": settings})
    )
    assert playing.table_of(script).bidding == bidding


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--voice", "--window"], "choose one"),
        (["--speech", "voices=x"], "add --voice"),
        (["--voice", "--speech", "recognizer=x"], '"recogniser"'),
        (["--voice", "--speech", "synthesiser=x"], "--speech-url"),
        (["--voice", "--speech-url", "localhost"], "should be an address"),
        (["--voice", "--speech-url", "localhost", "--max-cost", "1"], "--max-cost cannot be kept"),
    ],
)
def test_options_that_cannot_work_are_refused(cli, options, message):
    assert message in " ".join(cli("play", "werewolf", *options, status=2).output.split())


def test_a_voice_that_is_neither_a_name_nor_a_file_is_refused():
    with pytest.raises(SpeechFailed, match='no voice "alto"'):
        local.Piper(["alto"])
