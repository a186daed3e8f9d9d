"""Everyday verbs of work, by what they do. The encoder alone puts "order" nearer to "insert" than "install" is."""

from __future__ import annotations

# Each family, after the particles that say the same: "battery in" is to insert it.
_FAMILIES = (
    (
        "in on down",
        """put place set lay position fit insert install load mount attach apply add slot seat stick plug connect hook
        wear don refit reinstall reattach reconnect replace""",
    ),
    ("in on", "add put pour sprinkle scatter spread drizzle pipette dispense transfer fill top inject tip"),
    ("out off away", "remove pull extract detach peel strip lever pry unplug disconnect eject withdraw unload"),
    ("out off away", "discard dispose bin dump throw toss empty drain decant remove"),
    ("open off up", "open unclip unlatch unlock unwrap undo uncover release"),
    ("shut on", "close shut seal cover cap latch lock"),
    ("tight in on down", "tighten screw fasten secure torque bolt clamp fix tape tie"),
    ("loose out off", "loosen unscrew undo slacken unfasten unbolt release remove"),
    ("on off", "switch turn power shut flip"),
    ("on", "start boot activate power"),
    ("off", "stop deactivate shut"),
    ("", "fill refill load stock"),
    ("", "cover mask wrap shield"),
    ("", "press push click tap hit"),
    ("clean", "clean wash rinse flush wipe scrub swab disinfect sanitise sanitize dust blow brush"),
    ("dry", "dry pat dab blot wipe"),
    ("", "mix stir whisk beat blend shake vortex swirl combine whip"),
    ("", "cut slice chop dice mince trim snip saw"),
    ("", "crack break"),
    ("", "check inspect examine verify test confirm ensure"),
    ("", "measure weigh gauge"),
    ("", "label mark write record note log sign tag"),
    ("", "replace swap change exchange renew"),
    ("", "heat warm melt boil simmer cook fry bake preheat microwave"),
    ("", "wrap wind coil"),
    ("", "turn rotate twist spin flip"),
    ("", "sand rub roughen rough file scuff grind polish buff"),
    ("", "oil grease lubricate lube"),
    ("up", "inflate pump"),
    ("up", "lift raise"),
    ("", "adjust align straighten centre center"),
    ("", "take get grab fetch pick gather collect"),
)
FAMILIES = [(frozenset(particles.split()), frozenset(verbs.split())) for particles, verbs in _FAMILIES]
BY_DIRECTION = {"in": FAMILIES[0], "on": FAMILIES[0], "out": FAMILIES[2], "off": FAMILIES[2]}
SWITCHING = frozenset(("switch", "turn", "power", "shut"))  # their "on" and "off" move nothing
MOTION = frozenset(("go", "come"))  # their subject is the thing that is moved
# These say what they do only with a particle: "popping it in", "popping it out".
LIGHT = MOTION | {"do", "pop", "slide", "slip", "drop", "bring", "throw", "move", "ease", "snap", "clip", "work"}
PUSHING = LIGHT | {"push", "press"}
HANDLING = LIGHT.union(*(verbs for _, verbs in FAMILIES))
OPPOSITES = {"in": "out", "out": "in", "on": "off", "off": "on", "up": "down", "down": "up"}
PARTICLES = frozenset(OPPOSITES).union(*(particles for particles, _ in FAMILIES))
