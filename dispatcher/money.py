"""Sums of money, as Decimals. Earnings are kept to nine places, and only a payment is rounded to the currency."""

from decimal import ROUND_DOWN, ROUND_HALF_UP, Decimal

from babel.numbers import get_currency_precision

from dispatcher.errors import Invalid

MS_PER_HOUR = 3_600_000
FINEST = Decimal("1e-9")
ZERO = Decimal(0)


def unit(currency: str) -> Decimal:
    """The smallest amount that can be paid: 0.01 USD, 1 JPY, 0.001 KWD."""
    return Decimal(1).scaleb(-get_currency_precision(currency))


def rounded(amount: Decimal, currency: str, rounding: str = ROUND_HALF_UP) -> Decimal:
    # Adding zero drops the sign of a negative zero.
    return amount.quantize(unit(currency), rounding) + 0


def payable(amount: Decimal, currency: str, field: str) -> Decimal:
    """An amount that somebody has typed, which must be a whole number of the currency's smallest unit."""
    if rounded(amount, currency) != amount:
        raise Invalid(f"an amount must be a multiple of {unit(currency)} {currency}", field)
    return rounded(amount, currency)


def price(hourly_rate: Decimal, ms: int) -> Decimal:
    return (hourly_rate * ms / MS_PER_HOUR).quantize(FINEST, ROUND_DOWN)


def share(amount: Decimal, percent: Decimal) -> Decimal:
    return (amount * percent / 100).quantize(FINEST)


def ms_bought(amount: Decimal, hourly_rate: Decimal, rounding: str = ROUND_DOWN) -> int:
    return int((amount * MS_PER_HOUR / hourly_rate).to_integral_value(rounding)) if amount else 0
