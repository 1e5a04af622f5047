"""The clocks and weights of rigs' poses. The players only read `shown`, and sample the clips that it names.

A rig's poses are numbered so that each comes before its inputs, and all that leads to one follows it. Times are in
steps, so that a clip at its own speed never drifts.
"""

from magicengine.script import *

RATE = 60
FASTEST = 1000.0  # Steps of a clip in one step of the game. With the longest clip, the sum still fits.
HIDDEN = -1.0  # In place of the time of a clip that does not show.
STRIDE: int = given("STRIDE")
steps_done: int = cell("STEPS")


class Kind(IntEnum):
    CLIP = 0
    PLAYER = 1
    LAYER = 2
    SPACE = 3


@dataclass
class Source:
    """A constant, or a variable of the scene or of an actor."""

    constant: float
    address: int
    offset: int


@dataclass
class Node:
    """What the scene states of a pose."""

    number: int  # Of its id.
    kind: int
    parent: int
    size: int  # It, and all that leads to it.
    speed: Source
    value: Source  # Where a blend space stands, or a layer's weight.
    at: float  # Its place on the line of the blend space that it is in.
    length: float
    start: float
    loops: bool
    is_synced: bool
    autoplays: bool
    fade: float  # In seconds.


@dataclass
class Track:
    """The state of one pose of one rig."""

    time: float
    before: float  # The last move of a clip that events are heard from: where it began, how far it went, and when.
    moved: float
    moved_at: int
    share: float  # Among the inputs of its parent.
    chosen: int  # The input that it fades to, or that weighs most.
    fading: int  # Steps that are left of that.
    speed: float
    value: float
    rate: float  # Its speed, times that of all that it leads to.
    leads: bool  # Whether everything that it leads to has chosen it.
    is_held: bool
    is_finished: bool


@dataclass
class Shown:
    time: float
    mix: float  # Against the inputs before it.


@dataclass
class Moment:
    event: int
    clip: int
    at: float


class Rig(Actor):
    parent: Actor
    home: Actor
    span: int
    copies: int
    awake: bool
    rig_nodes: int  # Its first of `nodes`.
    rig_count: int
    rig_tracks: int  # Its first of `tracks` and of `shown`. In an original, that of its first copy.
    rig_owner: int  # How many parents up is the actor whose variables it reads.
    rig_age: int  # 0 until its tracks are set, and 1 until it has been shown.


@public
@node("anim.clip anim.blend anim.blend_space anim.player anim.layer", "#{}")
class Pose(int):
    """A clip, a blend, a blend space, a player or a layer."""


@public
@node("anim.event", "#{}")
class AnimationEvent(int):
    """An `anim.event`."""


nodes: list[Node] = table("pose nodes")
moments: list[Moment] = table("pose moments")
rigs: list[Rig] = table("rigs")
tracks: list[Track] = scratch("pose tracks")
shown: list[Shown] = scratch("poses shown")


def read(rig: Rig, source: Source, otherwise: float) -> float:
    if source.address:
        return from_bits(memory[source.address])
    if not source.offset:
        return otherwise
    owner = rig
    for _ in range(rig.rig_owner):
        owner = cast(Rig, owner.parent)
    return from_bits(memory[cast(int, owner) + source.offset])


def first_track(rig: Rig) -> int:
    """A rig's tracks are set when they are first needed. A spawned copy starts with its original's age of 0."""
    if rig.rig_age:
        return rig.rig_tracks
    top = rig
    while top.home is not top and not cast(Rig, top.home).copies:
        top = cast(Rig, top.parent)
    if top.home is not top:
        rig.rig_tracks += ((cast(int, top) - cast(int, top.home)) // top.span - 1) * rig.rig_count
    rig.rig_age = 1
    first = rig.rig_tracks
    for i in range(rig.rig_count):
        pose = nodes[rig.rig_nodes + i]
        chosen = i + 1
        if pose.kind == Kind.LAYER and pose.autoplays:
            chosen += nodes[rig.rig_nodes + chosen].size
        is_held = pose.kind == Kind.PLAYER and not pose.autoplays
        share = 1.0 if i == 0 or tracks[first + pose.parent].chosen == i else 0.0
        tracks[first + i] = Track(
            pose.start, 0, 0, -1, share, chosen, 0, 1, pose.value.constant, 0, False, is_held, False
        )
    return first


def is_running(rig: Rig, i: int) -> bool:
    """A pose stands still once it has faded out. Those of a blend space all run, so that they stay in step."""
    parent = nodes[rig.rig_nodes + i].parent
    kind = nodes[rig.rig_nodes + parent].kind
    if i == 0 or kind == Kind.SPACE or (kind == Kind.LAYER and i == parent + 1):
        return True
    return tracks[rig.rig_tracks + i].share > 0 or tracks[rig.rig_tracks + parent].chosen == i


def is_chosen(rig: Rig, i: int) -> bool:
    """By the pose that it is an input of. What is below a layer always is."""
    parent = nodes[rig.rig_nodes + i].parent
    is_below = nodes[rig.rig_nodes + parent].kind == Kind.LAYER and i == parent + 1
    return is_below or tracks[rig.rig_tracks + parent].chosen == i


def advance() -> None:
    for rig in rigs:
        if rig.awake:
            advance_rig(rig)


def advance_rig(rig: Rig) -> None:
    first = first_track(rig)
    i = 0
    while i < rig.rig_count:
        pose = nodes[rig.rig_nodes + i]
        if not is_running(rig, i):
            i += pose.size
            continue
        track = tracks[first + i]
        rate = 0.0 if track.is_held else read(rig, pose.speed, pose.speed.constant) * track.speed
        track.leads = i == 0 or (tracks[first + pose.parent].leads and is_chosen(rig, i))
        track.rate = clamp(rate * tracks[first + pose.parent].rate if i else rate, -FASTEST, FASTEST)
        if pose.is_synced:
            move_in_step(rig, i)
            i += pose.size
            continue
        if pose.kind == Kind.CLIP:
            move(rig, i, track.rate)
        elif track.fading:
            fade(rig, i)
        i += 1
    for j in range(rig.rig_count):
        if nodes[rig.rig_nodes + j].kind == Kind.LAYER:
            chosen = tracks[first + j].chosen
            if chosen != j + 1 and has_finished(rig, chosen):
                choose(rig, j + 1, -1)


def move(rig: Rig, i: int, by: float) -> None:
    clip = nodes[rig.rig_nodes + i]
    track = tracks[rig.rig_tracks + i]
    before = track.time
    if clip.loops:
        track.time = (before + by) % clip.length
    elif by != 0:
        track.time = clamp(before + by, 0, clip.length)
        track.is_finished = track.time == (clip.length if by > 0 else 0)
        by = track.time - before
    if track.leads:
        track.before, track.moved, track.moved_at = before, by, steps_done


def move_in_step(rig: Rig, space: int) -> None:
    """The clips share one cycle, as long as the mean of theirs by weight. The heaviest moves, and the rest follow."""
    first, end = rig.rig_tracks, space + nodes[rig.rig_nodes + space].size
    cycle = 0.0
    for i in range(space + 1, end):
        if tracks[first + i].share > 0:
            clip = nodes[rig.rig_nodes + i]
            cycle += muldiv(tracks[first + i].share, clip.length, abs(clip.speed.constant))
    leader = tracks[first + space].chosen
    lead = nodes[rig.rig_nodes + leader]
    tracks[first + leader].leads = tracks[first + space].leads
    by = muldiv(tracks[first + space].rate, lead.length, max(cycle, from_bits(1)))
    move(rig, leader, by * sign(lead.speed.constant))
    follow(rig, space, leader)


def follow(rig: Rig, space: int, leader: int) -> None:
    lead = nodes[rig.rig_nodes + leader]
    gone = (tracks[rig.rig_tracks + leader].time - lead.start) * sign(lead.speed.constant)
    for i in range(space + 1, space + nodes[rig.rig_nodes + space].size):
        clip = nodes[rig.rig_nodes + i]
        own = muldiv(gone, clip.length, lead.length) * sign(clip.speed.constant)
        tracks[rig.rig_tracks + i].time = (clip.start + own) % clip.length


def fade(rig: Rig, parent: int) -> None:
    """Every share goes straight from where it is, so a crossfade that interrupts another makes no jump."""
    player = tracks[rig.rig_tracks + parent]
    i = parent + 1
    while i < parent + nodes[rig.rig_nodes + parent].size:
        track = tracks[rig.rig_tracks + i]
        track.share += ((1.0 if i == player.chosen else 0.0) - track.share) / player.fading
        i += nodes[rig.rig_nodes + i].size
    player.fading -= 1


def show() -> None:
    for rig in rigs:
        if rig.awake:
            show_rig(rig)


def show_rig(rig: Rig) -> None:
    first = first_track(rig)
    rig.rig_age = 2
    for i in range(rig.rig_count):
        pose = nodes[rig.rig_nodes + i]
        is_seen = i == 0 or shown[first + i].time >= 0
        if pose.kind == Kind.CLIP:
            shown[first + i].time = tracks[first + i].time if is_seen else HIDDEN
            continue
        value = read(rig, pose.value, tracks[first + i].value)
        if pose.kind == Kind.SPACE:
            weigh(rig, i, value)
        mix(rig, i, clamp(value, 0, 1) if pose.kind == Kind.LAYER else 1.0, is_seen)


def weigh(rig: Rig, space: int, value: float) -> None:
    """Gives the two inputs on either side of the value their shares."""
    first, end = rig.rig_tracks, space + nodes[rig.rig_nodes + space].size
    low = high = i = space + 1
    while i < end:
        tracks[first + i].share = 0
        if nodes[rig.rig_nodes + high].at < value:
            low, high = high, i
        i += nodes[rig.rig_nodes + i].size
    start, stop = nodes[rig.rig_nodes + low].at, nodes[rig.rig_nodes + high].at
    part = (clamp(value, start, stop) - start) / (stop - start) if low != high else 1.0
    tracks[first + low].share = 1 - part
    tracks[first + high].share = part
    tracks[first + space].chosen = high if part > 0.5 else low


def mix(rig: Rig, parent: int, weight: float, is_seen: bool) -> None:
    """From the shares of a pose's inputs to a chain of blends. What a layer's `weight` leaves goes to what is below."""
    first, total = rig.rig_tracks, 0.0
    i = parent + 1
    while i < parent + nodes[rig.rig_nodes + parent].size:
        share = tracks[first + i].share * weight
        is_below = i == parent + 1 and nodes[rig.rig_nodes + parent].kind == Kind.LAYER
        if is_below:
            share += 1 - weight
        total += share
        shown[first + i] = Shown(
            0.0 if is_seen and (share > 0 or is_below) else HIDDEN, share / total if share > 0 else 0.0
        )
        i += nodes[rig.rig_nodes + i].size


def index_of(rig: Rig, number: int) -> int:
    for i in range(rig.rig_count):
        if nodes[rig.rig_nodes + i].number == number:
            return i
    return -1


def rig_with(actor: Actor, number: int) -> Rig:
    """The actor itself, or the first living one in it, that has this pose. It is `None` if there is none."""
    at = cast(int, actor)
    while at < cast(int, actor) + cast(Rig, actor).span:
        rig = cast(Rig, at)
        if rig.rig_count and rig.alive and index_of(rig, number) >= 0:
            first_track(rig)
            return rig
        at += STRIDE
    return cast(Rig, 0)


def leading_clip(rig: Rig, i: int) -> int:
    while nodes[rig.rig_nodes + i].kind != Kind.CLIP:
        i = tracks[rig.rig_tracks + i].chosen
    return i


def has_finished(rig: Rig, i: int) -> bool:
    return tracks[rig.rig_tracks + leading_clip(rig, i)].is_finished


def rewind(rig: Rig, pose: int) -> None:
    for i in range(pose, pose + nodes[rig.rig_nodes + pose].size):
        track = tracks[rig.rig_tracks + i]
        track.time, track.is_finished = nodes[rig.rig_nodes + i].start, False


def choose(rig: Rig, i: int, seconds: float) -> None:
    """Has the player or the layer that a pose is an input of fade to it."""
    parent = nodes[rig.rig_nodes + i].parent
    player = tracks[rig.rig_tracks + parent]
    if seconds < 0:
        seconds = nodes[rig.rig_nodes + parent].fade
    player.chosen, player.fading = i, round(min(seconds, 500) * RATE)
    if player.fading == 0 or rig.rig_age < 2:  # A rig that has not yet been shown has nothing to fade from.
        player.fading = 1
        fade(rig, parent)


def turn_to(rig: Rig, i: int, seconds: float) -> None:
    """Chooses a pose, and each that it leads to."""
    while i:
        parent = nodes[rig.rig_nodes + i].parent
        tracks[rig.rig_tracks + parent].is_held = False
        if nodes[rig.rig_nodes + parent].kind != Kind.SPACE and not is_chosen(rig, i):
            # A loop that is still fading out goes on from where it is.
            if tracks[rig.rig_tracks + i].share == 0 or not nodes[rig.rig_nodes + leading_clip(rig, i)].loops:
                rewind(rig, i)
            choose(rig, i, seconds if is_showing(rig, parent) else 0)
        i = parent


def is_showing(rig: Rig, i: int) -> bool:
    while i and is_running(rig, i):
        i = nodes[rig.rig_nodes + i].parent
    return i == 0


@public
def animate(actor: Actor, pose: Pose, fade: float = -1) -> None:
    """Crossfades to a pose, unless it is already the one chosen. `fade` is in seconds, and defaults to its player's."""
    rig = rig_with(actor, pose)
    if rig is not None:
        i = index_of(rig, pose)
        tracks[rig.rig_tracks + i].is_held = False
        turn_to(rig, i, fade)


@public
def restart_animation(actor: Actor, pose: Pose, fade: float = -1) -> None:
    """As `animate`, and the pose goes back to its start even if it is playing."""
    animate(actor, pose, fade)
    rig = rig_with(actor, pose)
    if rig is not None:
        i = index_of(rig, pose)
        parent = nodes[rig.rig_nodes + i].parent
        rewind(rig, parent if nodes[rig.rig_nodes + parent].is_synced else i)


@public
def stop_animation(actor: Actor, pose: Pose, fade: float = -1) -> None:
    """Fades out a layer or its pose. A player or its pose stands still until `animate`."""
    rig = rig_with(actor, pose)
    if rig is None:
        return
    i = index_of(rig, pose)
    kind = nodes[rig.rig_nodes + i].kind
    while i and kind != Kind.PLAYER and kind != Kind.LAYER:
        parent = nodes[rig.rig_nodes + i].parent
        kind = nodes[rig.rig_nodes + parent].kind
        if kind == Kind.LAYER and i == parent + 1:
            kind = Kind.SPACE  # What is below a layer is not the layer's to stop.
        elif kind != Kind.SPACE and not is_chosen(rig, i):
            return
        i = parent
    if kind != Kind.LAYER:
        tracks[rig.rig_tracks + i].is_held = True
    elif tracks[rig.rig_tracks + i].chosen != i + 1:
        choose(rig, i + 1, fade)


@public
def playing(actor: Actor, pose: Pose) -> bool:
    """Whether its players and layers have chosen this pose, and it has neither finished nor been stopped."""
    rig = rig_with(actor, pose)
    if rig is None:
        return False
    i = index_of(rig, pose)
    is_idle_layer = nodes[rig.rig_nodes + i].kind == Kind.LAYER and tracks[rig.rig_tracks + i].chosen == i + 1
    if is_idle_layer or has_finished(rig, i):
        return False
    while i and not tracks[rig.rig_tracks + i].is_held:
        parent = nodes[rig.rig_nodes + i].parent
        if nodes[rig.rig_nodes + parent].kind != Kind.SPACE and not is_chosen(rig, i):
            return False
        i = parent
    return not tracks[rig.rig_tracks + i].is_held


@public
def finished(actor: Actor, pose: Pose) -> bool:
    """Whether a clip that does not loop has reached its end. It stays so until the clip is played again."""
    rig = rig_with(actor, pose)
    return rig is not None and has_finished(rig, index_of(rig, pose))


@public
def happened(actor: Actor, event: AnimationEvent) -> bool:
    """Whether a clip passed a moment of this `anim.event` in this step. In a mix, only the main clip counts."""
    for moment in moments:
        if moment.event == event:
            rig = rig_with(actor, moment.clip)
            if rig is not None and has_passed(rig, index_of(rig, moment.clip), moment.at):
                return True
    return False


def has_passed(rig: Rig, i: int, at: float) -> bool:
    """A moment is the least stretch of time that ends at `at`, or at a clip's start, the one that begins there."""
    clip = nodes[rig.rig_nodes + i]
    moved, before = tracks[rig.rig_tracks + i].moved, tracks[rig.rig_tracks + i].before
    end = max(at, from_bits(1))
    ahead = end - from_bits(1) - before if moved > 0 else before - end
    if clip.loops:
        ahead %= clip.length
    return tracks[rig.rig_tracks + i].moved_at == steps_done and ahead >= 0 and ahead < abs(moved)


@public
def animation_time(actor: Actor, pose: Pose) -> float:
    """The seconds into a clip, or into the main clip of another pose."""
    rig = rig_with(actor, pose)
    return tracks[rig.rig_tracks + leading_clip(rig, index_of(rig, pose))].time / RATE if rig is not None else 0.0


@public
def seek_animation(actor: Actor, pose: Pose, seconds: float) -> None:
    """Goes to so many seconds into a clip, or into the main clip of another pose. The events between do not happen."""
    rig = rig_with(actor, pose)
    if rig is not None:
        i = leading_clip(rig, index_of(rig, pose))
        clip = nodes[rig.rig_nodes + i]
        time = clamp(seconds, -500, 500) * RATE
        track = tracks[rig.rig_tracks + i]
        track.time, track.is_finished = time % clip.length if clip.loops else clamp(time, 0, clip.length), False
        if nodes[rig.rig_nodes + clip.parent].is_synced:
            follow(rig, clip.parent, i)


@public
def set_animation_speed(actor: Actor, pose: Pose, speed: float) -> None:
    """Multiplies the `speed` that a pose states. 0 holds it, and a negative speed plays it backwards."""
    rig = rig_with(actor, pose)
    if rig is not None:
        tracks[rig.rig_tracks + index_of(rig, pose)].speed = speed


@public
def set_blend(actor: Actor, pose: Pose, value: float) -> None:
    """Sets the `by` of a blend space, or the `weight` of a blend or a layer."""
    rig = rig_with(actor, pose)
    if rig is not None:
        tracks[rig.rig_tracks + index_of(rig, pose)].value = value
