"""Lets kernels pass a named tuple of arrays around as one pointer.

Numba passes seven words for each array, counts references to it, and tests each index for a negative
value. A borrowed tuple reads the same in the source and does none of it. This needs numba's internals, and
pays: 40,000 tabu moves on a 100-task job shop take 23 ms of CPU, against 55 ms with plain named tuples.
Set NUMBA_BOUNDSCHECK=1 to have indices checked.
"""

import operator
from typing import TYPE_CHECKING, Any, TypeVar

from numba import config, types
from numba.core import cgutils
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    infer_getattr,
    intrinsic,
    lower_builtin,
    lower_getattr_generic,
    models,
    register_model,
    type_callable,
)


class Borrowed(types.Type):
    """A pointer to a named tuple on the stack of the kernel that borrowed it."""

    def __init__(self, owner: Any) -> None:
        self.owner = owner
        super().__init__(f"Borrowed({owner.instance_class.__name__})")

    @property
    def key(self) -> Any:
        return self.owner

    def field_type(self, name: str) -> Any:
        field = self.owner[self.owner.fields.index(name)]
        if isinstance(field, types.Array):
            return Rows(field.dtype)
        return Borrowed(field) if isinstance(field, types.BaseNamedTuple) else field


class Rows(types.Type):
    """A borrowed array: contiguous, of one dimension, with only indexing, `rows[first:end]` and `len`."""

    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Rows({dtype})")

    @property
    def mangling_args(self) -> Any:
        return "Rows", (self.dtype,)


register_model(Borrowed)(models.OpaqueModel)


@register_model(Rows)
class _RowsModel(models.StructModel):
    def __init__(self, manager: Any, rows: Rows) -> None:
        super().__init__(manager, rows, [("data", types.CPointer(rows.dtype)), ("length", types.intp)])


if TYPE_CHECKING:
    Owner = TypeVar("Owner")

    def borrow(owner: Owner) -> Owner:
        """Valid until the calling kernel returns."""

else:

    @intrinsic
    def borrow(_, owner):
        def generate(_context, builder, _signature, arguments):
            return builder.bitcast(cgutils.alloca_once_value(builder, arguments[0]), cgutils.voidptr_t)

        return Borrowed(owner)(owner), generate


@infer_getattr
class _Fields(AttributeTemplate):
    key = Borrowed

    def generic_resolve(self, borrowed: Borrowed, name: str) -> Any:
        return borrowed.field_type(name) if name in borrowed.owner.fields else None


@lower_getattr_generic(Borrowed)
def _read_field(context: Any, builder: Any, borrowed: Borrowed, pointer: Any, name: str) -> Any:
    index, result = borrowed.owner.fields.index(name), borrowed.field_type(name)
    owner = builder.bitcast(pointer, context.get_value_type(borrowed.owner).as_pointer())
    field = cgutils.gep_inbounds(builder, owner, 0, index)
    if isinstance(result, Borrowed):
        return builder.bitcast(field, cgutils.voidptr_t)
    if not isinstance(result, Rows):
        return builder.load(field)
    array = context.make_array(borrowed.owner[index])(context, builder, ref=field)
    rows = context.make_helper(builder, result)
    rows.data, rows.length = array.data, array.nitems
    return rows._getvalue()


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    rows = context.make_helper(builder, signature.args[0], arguments[0])
    index = context.cast(builder, arguments[1], signature.args[1], types.intp)
    if config.BOUNDSCHECK:
        outside = builder.icmp_unsigned(">=", index, rows.length)
        with cgutils.if_unlikely(builder, outside):
            context.call_conv.return_user_exc(builder, IndexError, (f"{builder.function.name[:90]}",))
    return builder.gep(rows.data, [index], inbounds=True)


@type_callable(operator.getitem)
def _type_read(_: Any) -> Any:
    def result(rows: Any, index: Any) -> Any:
        if not isinstance(rows, Rows):
            return None
        return rows if index == types.slice2_type else rows.dtype

    return result


@lower_builtin(operator.getitem, Rows, types.slice2_type)
def _slice(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """Both ends must lie within the rows: they are not clipped."""
    rows = context.make_helper(builder, signature.args[0], arguments[0])
    bounds = context.make_helper(builder, signature.args[1], arguments[1])
    rows.data, rows.length = builder.gep(rows.data, [bounds.start]), builder.sub(bounds.stop, bounds.start)
    return rows._getvalue()


@lower_builtin(operator.getitem, Rows, types.Integer)
def _read(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return context.unpack_value(
        builder, signature.return_type, _address(context, builder, signature, arguments)
    )


@type_callable(operator.setitem)
def _type_write(_: Any) -> Any:
    return lambda rows, index, value: types.none if isinstance(rows, Rows) else None


@lower_builtin(operator.setitem, Rows, types.Integer, types.Any)
def _write(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    dtype = signature.args[0].dtype
    value = context.cast(builder, arguments[2], signature.args[2], dtype)
    address = _address(context, builder, signature, arguments)
    if isinstance(dtype, types.Record):
        # Numba would copy a record byte by byte.
        cgutils.raw_memcpy(builder, address, value, cgutils.intp_t(1), dtype.size)
    else:
        context.pack_value(builder, dtype, value, address)
    return context.get_dummy_value()


@type_callable(len)
def _type_length(_: Any) -> Any:
    return lambda rows: types.intp if isinstance(rows, Rows) else None


@lower_builtin(len, Rows)
def _length(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return context.make_helper(builder, signature.args[0], arguments[0]).length
