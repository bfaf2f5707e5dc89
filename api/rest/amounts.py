"""The field for sums of money."""

from decimal import Decimal
from typing import Any

from marshmallow import fields, validate

MOST = 10**12


class Amount(fields.Decimal):
    """Written as text, so that no float comes near it."""

    def __init__(self, most: int = MOST, **options: Any) -> None:
        super().__init__(as_string=True, validate=validate.Range(0, most), **options)

    def _deserialize(self, *arguments: Any, **options: Any) -> Decimal:
        value = super()._deserialize(*arguments, **options)
        # 1e-999999 is within any range, and would be written out digit by digit.
        if int(value.as_tuple().exponent) < -20:
            raise self.make_error("invalid")
        return value
