"""The served games as an A2A agent: its card, and its answers to the protocol's methods."""

from collections.abc import AsyncGenerator
from typing import Any, NoReturn
from uuid import uuid4

from a2a import types
from a2a.helpers import get_data_parts, new_data_part, new_message, new_text_message, new_text_part
from a2a.server.context import ServerCallContext
from a2a.server.request_handlers import RequestHandler, validate_request_params
from a2a.utils import errors
from a2a.utils.constants import DEFAULT_LIST_TASKS_PAGE_SIZE, PROTOCOL_VERSION_1_0, TransportProtocol
from a2a.utils.task import validate_page_size

from townsfolk.errors import BadInput, Stopped
from townsfolk.files.validation import validate
from townsfolk.integrations.a2a.serving.games import Busy, Games
from townsfolk.integrations.a2a.views import FINAL, SKILL, View, with_whole_numbers
from townsfolk.runs.seating import SeatAssignment
from townsfolk.text.words import as_json
from townsfolk.version import __version__

_LONGEST_CONTEXT_ID = 200
_MEDIA_TYPES = ("application/json", "text/plain")


def card(seating: SeatAssignment, url: str, *, guarded: bool) -> types.AgentCard:
    world = seating.world.name
    about = f"Plays a seat in Townsfolk's world {world}, as {', '.join(seating.labels('*'))}."
    interface = types.AgentInterface(
        url=url, protocol_binding=TransportProtocol.JSONRPC, protocol_version=PROTOCOL_VERSION_1_0
    )
    result = types.AgentCard(
        name="Townsfolk",
        description=about,
        version=__version__,
        supported_interfaces=[interface],
        capabilities=types.AgentCapabilities(streaming=False),
        default_input_modes=_MEDIA_TYPES,
        default_output_modes=_MEDIA_TYPES,
        skills=[types.AgentSkill(id=SKILL + world, name=f"Play {world}", description=about, tags=["game", world])],
    )
    if guarded:
        result.security_schemes["token"].http_auth_security_scheme.scheme = "Bearer"
        result.security_requirements.add().schemes["token"].SetInParent()
    return result


class Handler(RequestHandler):
    """It answers each message at once and keeps no tasks, so there is nothing for one caller to list of another's."""

    def __init__(self, games: Games) -> None:
        self._games = games

    @validate_request_params
    async def on_message_send(
        self, params: types.SendMessageRequest, context: ServerCallContext
    ) -> types.Task | types.Message:
        _check(params.message)
        game = params.message.context_id or str(uuid4())
        try:
            if (view := _view(params.message)) is None:
                return new_text_message(self._introduction(), context_id=game)
            answer = await self._games.answer(game, view)
        except BadInput as error:
            raise errors.InvalidParamsError(str(error)) from None
        except Stopped as stop:
            raise errors.InternalError(str(stop), {FINAL: "true"}) from None
        except Busy:
            raise errors.InternalError("it is in too many games; try again later") from None
        if answer.refusal:
            why = new_text_message(answer.refusal, context_id=game)
            status = types.TaskStatus(state=types.TaskState.TASK_STATE_REJECTED, message=why)
            return types.Task(id=str(uuid4()), context_id=game, status=status)
        text = as_json(answer.data)
        return new_message([new_data_part(answer.data, "application/json"), new_text_part(text)], game)

    async def on_list_tasks(
        self, params: types.ListTasksRequest, context: ServerCallContext
    ) -> types.ListTasksResponse:
        if params.HasField("page_size"):
            validate_page_size(params.page_size)
        return types.ListTasksResponse(page_size=params.page_size or DEFAULT_LIST_TASKS_PAGE_SIZE)

    def _introduction(self) -> str:
        return (
            f"I play {self._games.seating.world.name}, and answer a data part that holds a seat's view. "
            "Seat me with townsfolk run --seat NAME=a2a:URL."
        )

    async def _no_task(self, params: Any, context: ServerCallContext) -> NoReturn:
        raise errors.TaskNotFoundError

    async def _not_offered(self, params: Any, context: ServerCallContext) -> NoReturn:
        raise errors.UnsupportedOperationError

    async def _no_push(self, params: Any, context: ServerCallContext) -> NoReturn:
        raise errors.PushNotificationNotSupportedError

    async def _no_stream(self, params: Any, context: ServerCallContext) -> AsyncGenerator[Any]:
        yield await self._not_offered(params, context)

    on_get_task = on_cancel_task = _no_task
    on_message_send_stream = on_subscribe_to_task = _no_stream
    on_get_extended_agent_card = _not_offered
    on_create_task_push_notification_config = on_get_task_push_notification_config = _no_push
    on_list_task_push_notification_configs = on_delete_task_push_notification_config = _no_push


def _check(message: types.Message) -> None:
    if message.task_id:
        raise errors.TaskNotFoundError
    if len(message.context_id) > _LONGEST_CONTEXT_ID:
        raise errors.InvalidParamsError(f"a context's id may have {_LONGEST_CONTEXT_ID} characters")
    for part in message.parts:
        is_file = part.HasField("raw") or part.HasField("url")
        if is_file or part.media_type.partition(";")[0].strip().lower() not in ("", *_MEDIA_TYPES):
            raise errors.ContentTypeNotSupportedError("this agent takes only plain text and JSON data")


def _view(message: types.Message) -> View | None:
    """None for a message of text alone."""
    data_parts = get_data_parts(message.parts)
    if not data_parts:
        return None
    for data in data_parts:
        if isinstance(data, dict) and "townsfolk" in data:
            return validate(View, with_whole_numbers(data), "the data part")
    raise BadInput("this agent needs a data part with a seat's view; seat it with townsfolk run --seat NAME=a2a:URL")
