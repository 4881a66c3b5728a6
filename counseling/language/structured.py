"""Asks a chat model for an answer of a given shape."""

import json
from dataclasses import replace
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic.json_schema import GenerateJsonSchema

from counseling.language.chat import ChatModel, Message, Request
from counseling.textfiles import without_nul

Shape = TypeVar("Shape", bound=BaseModel)


class Unreadable(Exception):
    """The model answered, but not in the shape asked for: cut off, refused or malformed."""


class _Strict(GenerateJsonSchema):
    """Writes a schema for OpenAI's strict mode: every field required, and no others allowed."""

    def model_schema(self, schema: Any) -> dict[str, Any]:
        found = super().model_schema(schema)
        return found | {"additionalProperties": False, "required": list(found["properties"])}


def ask(model: ChatModel, request: Request, shape: type[Shape], keys_first: bool = False) -> Shape:
    """Asks for an answer of this shape. The prompt names the keys, as a server may ignore a schema.

    Put them first for many short prompts of one shape, so that a cache spares reading them again.
    Raises `Unreadable`, or `ModelError` if there was no answer at all.
    """
    schema = shape.model_json_schema(schema_generator=_Strict)
    keys = "\n".join(_describe(schema, schema.get("$defs", {})))
    blocks = [request.prompt, f"Answer with one JSON object that has these keys:\n{keys}"]
    asked = Message("user", "\n\n".join(reversed(blocks) if keys_first else blocks))
    messages = (*request.messages[:-1], asked)
    text = "".join(model.stream(replace(request, messages=messages, schema=json.dumps(schema))))
    try:
        return shape.model_validate_json(without_nul(text[text.find("{") : text.rfind("}") + 1]))
    except ValidationError:
        raise Unreadable from None  # pydantic's message quotes the answer


def _describe(schema: dict[str, Any], named: dict[str, Any], indent: str = "") -> list[str]:
    lines = []
    for key, field in schema["properties"].items():
        inner = field.get("items", field)
        inner = named.get(inner.get("$ref", "").rpartition("/")[2], inner)
        notes = [
            "a list" if "items" in field else "",
            field.get("description", ""),
            f"one of {json.dumps(inner['enum'], ensure_ascii=False)}" if "enum" in inner else "",
        ]
        lines.append(f"{indent}{key}: {', '.join(filter(None, notes))}".rstrip(": "))
        if "properties" in inner:
            lines += _describe(inner, named, f"{indent}  ")
    return lines
