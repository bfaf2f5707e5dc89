"""Kinds of column that the tables share."""

import secrets
from decimal import Decimal
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import BigInteger, Dialect, ForeignKey, Integer, LargeBinary, Text, TypeDecorator
from sqlalchemy.orm import mapped_column


def new_id() -> str:
    return secrets.token_hex(12)


def child_of(table: str, **options: Any) -> Any:
    return mapped_column(ForeignKey(f"{table}.id", ondelete="CASCADE"), **{"index": True, **options})


class HalfFloats(TypeDecorator[NDArray[Any]]):
    """A short array, stored as little-endian 16-bit floats."""

    impl = LargeBinary
    cache_ok = True

    def process_bind_param(self, value: NDArray[Any] | None, dialect: Dialect) -> bytes:
        return np.asarray(() if value is None else value, "<f2").tobytes()

    def process_result_value(self, value: bytes | None, dialect: Dialect) -> NDArray[np.float64]:
        return np.frombuffer(value or b"", "<f2").astype(np.float64)

    def compare_values(self, one: Any, other: Any) -> bool:
        return np.array_equal(one, other)


class DecimalText(TypeDecorator[Decimal]):
    """An exact number. SQLite's own would be a float."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: Decimal | None, dialect: Dialect) -> str | None:
        return None if value is None else f"{value:f}"

    def process_result_value(self, value: str | None, dialect: Dialect) -> Decimal | None:
        return None if value is None else Decimal(value)


Id = Annotated[str, mapped_column(primary_key=True, default=new_id)]
# SQLite numbers rows only for a key that is declared INTEGER.
Serial = Annotated[int, mapped_column(BigInteger().with_variant(Integer, "sqlite"), primary_key=True)]
Count = Annotated[int, mapped_column(default=0)]
Figure = Annotated[float, mapped_column(default=0.0)]
Flag = Annotated[bool, mapped_column(default=False)]
Floats = Annotated[NDArray[Any], mapped_column(HalfFloats)]
Money = Annotated[Decimal, mapped_column(DecimalText, default=Decimal(0))]
Items = Annotated[list[Any], mapped_column(default=list)]
