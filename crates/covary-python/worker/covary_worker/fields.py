"""The fields that a class declares, which its constructor then takes by name."""

from __future__ import annotations

import dataclasses
from typing import Any, NamedTuple


class Field(NamedTuple):
    #: What the constructor calls it, and what the object does.
    keyword: str
    attribute: str
    #: The declaring library's own description of it.
    about: Any


def declared_fields(cls: Any) -> list[Field] | None:
    if hasattr(cls, "__pydantic_fields__") and not dataclasses.is_dataclass(cls):
        return [Field(_alias(cls, name, own), name, own) for name, own in cls.__pydantic_fields__.items()]
    if hasattr(cls, "__fields__") and hasattr(cls, "parse_obj"):
        return [Field(own.alias, name, own) for name, own in cls.__fields__.items()]
    if dataclasses.is_dataclass(cls):
        return [Field(own.name, own.name, own) for own in dataclasses.fields(cls) if own.init]
    if hasattr(cls, "__attrs_attrs__"):
        shown = [own for own in cls.__attrs_attrs__ if own.init]
        return [Field(getattr(own, "alias", None) or own.name.lstrip("_"), own.name, own) for own in shown]
    if is_django_model(cls):
        return [Field(own.name, own.name, own) for own in cls._meta.concrete_fields]
    if hasattr(cls, "__mapper__"):
        return [Field(own.key, own.key, own) for own in cls.__mapper__.column_attrs]
    if issubclass(cls, tuple) and hasattr(cls, "_fields"):
        return [Field(name, name, None) for name in cls._fields]
    return None


def is_django_model(cls: type) -> bool:
    return hasattr(getattr(cls, "_meta", None), "concrete_fields")


def _alias(cls: Any, name: str, field: Any) -> str:
    config = cls.model_config
    if config.get("populate_by_name") or config.get("validate_by_name"):
        return name
    aliases = getattr(field.validation_alias, "choices", [field.validation_alias])
    return next((own for own in [*aliases, field.alias] if isinstance(own, str)), name)
