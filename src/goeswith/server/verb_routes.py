"""A route for each verb that names one in `goeswith.verbs`."""

import inspect
import io
import json
from collections.abc import Mapping
from functools import partial
from types import NoneType
from typing import Annotated, Any

from fastapi import APIRouter, File, Query, Request, Response
from pydantic import BaseModel

from goeswith import Change, Guess, Matches
from goeswith.server import answers, schemas
from goeswith.server.bodies import as_json, file_of
from goeswith.server.queries import QueryRoute
from goeswith.server.serving import Serving
from goeswith.stylist import Stylist
from goeswith.stylist.declarations import Picture, parameters_of, result_of
from goeswith.stylist.uploads import opened
from goeswith.stylist.view import View
from goeswith.verbs import GROUPS, VERBS

CREATING = {"wore"}  # these answer 201
Changed: Any = answers.answer(
    "Changed",
    id=answers.described(str, "The name that was asked for."),
    ids=answers.described(list[str], "The items that changed."),
    fields=list[str],
)
Named: Any = answers.answer("Named", items=list[str])


def routes_of(serving: Serving, *, public: bool) -> APIRouter:
    routes = APIRouter()
    for group, verbs in GROUPS.items():
        for name, verb in verbs.items():
            if verb.route and verb.public == public:
                _add(routes, serving, name, group)
    return routes


def _add(routes: APIRouter, serving: Serving, name: str, group: str) -> None:
    verb, declared = VERBS[name], getattr(Stylist, name)
    method, path = str(verb.route).split()
    place: schemas.Place = "body" if method == "POST" else "query"
    model = schemas.request_model(name, place)
    about: dict[str, Any] = _answer_of(name) | {
        "tags": [group],
        "status_code": 201 if name in CREATING else 200,
    }
    summary = (inspect.getdoc(declared) or "").partition("\n\nArgs:")[0]
    # Only a plain question is quick: a photo or a title has to be read first.
    slow, queue = serving.queues["slow"], serving.queues[verb.queue]

    def answered(request: Request, asked: BaseModel | None, sent_in: schemas.Place) -> Response:
        arguments = {}
        if asked is not None:
            arguments = schemas.arguments_of(
                name, sent_in, asked, lambda _, f: opened(f.file.read())
            )
        if (name, "spread") in schemas.SET_BY_THE_SERVER:
            arguments["spread"] = serving.policy.spread
        view = serving.view(request)
        result = view.ask(name, arguments, live=verb.queue in ("writer", "trainer"))
        response = respond(view, name, arguments, result)
        response.status_code = about["status_code"]
        return response

    async def with_nothing(request: Request) -> Response:
        return await queue.run(answered, request, None, place)

    async def with_fields(request: Request, asked: Any) -> Response:
        has_words = getattr(asked, "title", None) or getattr(asked, "request", None)
        make = partial((slow if has_words else queue).run, answered, request, asked, place)
        keeps = verb.public and place == "query"
        return await (serving.kept.answer(request, make) if keeps else make())

    async def with_photo(request: Request, query: Any, form: Any) -> Response:
        return await slow.run(answered, request, schemas.combined(query, form), "form")

    # FastAPI reads what a route takes from its annotations.
    with_fields.__annotations__["asked"] = model if place == "body" else Annotated[model, Query()]
    endpoint = with_fields if parameters_of(declared) else with_nothing
    kind = QueryRoute if endpoint is with_fields and place == "query" else None
    about |= {"name": name, "description": summary}
    routes.add_api_route(path, endpoint, methods=[method], route_class_override=kind, **about)
    if schemas.takes_photos(name):
        form = schemas.request_model(name, "form")
        with_photo.__annotations__ |= {
            "query": Annotated[model, Query()],
            "form": Annotated[form, File()],
        }
        about |= {"name": f"{name}_photo", "description": f"{summary}\n\nThe photo is not kept."}
        routes.add_api_route(path, with_photo, methods=["POST"], **about)


def respond(view: View, name: str, arguments: Mapping[str, Any], result: Any) -> Response:
    """A verb's result, in the shape that `_answer_of` gives for it."""
    if result is None:
        return as_json({key: arguments[key] for key in ("item", "items") if key in arguments})
    if isinstance(result, Change):
        return as_json({"id": arguments["item"], **result.to_dict()})
    if result_of(getattr(Stylist, name)) is Picture:
        result.save(png := io.BytesIO(), "PNG", compress_level=1)
        about = {
            "caption": result.info.get("caption"),
            "guesses": view.present(result.info["guesses"]),
        }
        return Response(
            png.getvalue(), headers={"x-sketch": json.dumps(about)}, media_type="image/png"
        )
    shown = view.present(result)
    if hasattr(result, "to_dict"):
        return as_json(shown)
    guesses = {"guesses": result.guesses} if isinstance(result, Matches) else {}
    return as_json({VERBS[name].answer or name: shown} | guesses)


def _answer_of(name: str) -> dict[str, Any]:
    """How the route's answer is described. A result that is no record is put under a key."""
    kind, key = result_of(getattr(Stylist, name)), VERBS[name].answer or name
    if kind is Picture:
        return file_of("image/png")
    if kind is Matches:
        model = answers.answer("Matches", **{key: Matches.__orig_bases__[0]}, guesses=list[Guess])  # type: ignore[attr-defined]
    elif kind in (NoneType, Change):
        model = Changed if kind is Change else Named
    elif hasattr(kind, "to_dict"):
        model = answers.shape(kind)
    else:
        model = answers.answer(key.title(), **{key: kind})
    return {"response_model": model}
