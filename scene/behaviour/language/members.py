"""What follows a dot: a field, a property or a method."""

from ....engine.pack.bytecode import Tree
from ....report.words import suggestion
from ..rules import TYPE, UNKNOWN_NAME
from .operators import or_fault
from .scope import Scope
from .subset import refusal
from .syntax import ScriptError, Token
from .types import ACTOR, ActorField, Callee, Class, Compound, List, NodeNumber, Pointer, Typed, part, span, stored_at
from .values import FIELDS, SELF, converted


def member(scope: Scope, owner: Typed, token: Token, *, is_called: bool = False) -> Typed:
    type, name = owner.type, token.text
    if isinstance(type, (Class, NodeNumber)) and name in type.methods:
        return _bound(scope, type.methods[name], owner, token)
    if isinstance(type, Class):
        if name not in type.fields:
            advice = suggestion(name, [*type.fields, *type.methods])
            raise ScriptError(UNKNOWN_NAME, token, f"{type.noun} has no `{name[:60]}`", advice)
        if not isinstance(type, Pointer):
            return part(owner, name, token)
        address = present(scope, owner.tree[0], token)
        return stored_at(address, type.fields[name], token, span(type.fields, name).start)
    if isinstance(type, List):
        advice = "A list keeps its length. Make it as long as it may need to be, and count its items in a variable."
        raise refusal(token, f"`{name[:60]}` on a list", advice)
    if isinstance(type, Compound):
        return type.member(scope, owner, token)
    actor = converted(owner, ACTOR)
    found = scope.actor_member(type, token)
    if isinstance(found, Callee):
        return _bound(scope, found, owner._replace(tree=present(scope, actor, token)), token)
    if isinstance(found, ActorField):
        return scope.declared_field(present(scope, actor, token), found, token)
    if is_called and name not in FIELDS:
        methods = {**scope.library.actor_members(), **(scope.file.actor_members() if scope.file else {})}
        advice = suggestion(name, (key for key, each in methods.items() if isinstance(each, Callee)))
        if not advice.startswith("Did you mean"):
            advice = "Pass the actor to a function, as in `despawn(other)`."
        raise ScriptError(TYPE, token, f"an actor has no method `{name[:60]}`", advice)
    return scope.field(present(scope, actor, token), token)


def present(scope: Scope, address: Tree, token: Token) -> Tree:
    """An actor or an object. In a game's own Python, `None` has no fields."""
    if not token.is_users or (address == SELF and scope.machine) or (address[0] == "const" and address[1]):
        return address
    address = scope.kept(address, token)
    message = f"this is `None`, which has no `{token.text}`"
    scope.emitted.append(("drop", or_fault(scope, address, token, message)))
    return address


def _bound(scope: Scope, method: Callee, owner: Typed, token: Token) -> Typed:
    return method.apply(scope, token, owner) if method.is_property else Typed((owner,), method, token)
