# How work goes wrong. Every text is a command, which is put into the narrator's tense afterwards.
# {step} is the step's own words, {it} its object, {them} a pronoun for that, and {surface} the trade's work surface.

# slips: the step done badly, and what mends that on the spot. instead: another action, taken for it.
# undo: what takes it back. once: it cannot be done twice running. clears: it makes way for the steps after it.
# A verb belongs to the first family that lists it and fits the trade.
families:
  pouring:
    verbs: >-
      add pour sprinkle drizzle pipette pipet spoon scoop fill dispense season top garnish decant squeeze aliquot ladle
      dilute tip crack dust
    slips:
      - ["{step}, but spill some on {surface}", "Wipe up the spill and make up what was lost"]
      - ["{step}, splashing a good part over the side", "Mop up the splashes and make up what was lost"]
    instead: ["Weigh {it} and leave {them} on the scales", "Put {it} away on the shelf", "Sniff {it}"]
    undo: Empty that out
  moving stuff:
    verbs: place put transfer lay arrange return move set drop load
    trades: [kitchen, laboratory]
    slips:
      - ["{step}, but drop part of {them} on the floor", "Clear up the floor and replace what fell"]
      - ["{step}, but leave about half behind", "Go back for the rest of {it}"]
    instead: ["Rinse {it} under the tap", "Weigh {it}", "Wrap {it} in foil"]
    undo: Take {it} back out
    once: true
  dressing:
    verbs: wear don put_on
    slips:
      - ["{step} inside out", "Turn {it} the right way out"]
      - ["{step}, but tear {them}", "Swap {it} for undamaged ones"]
    instead: ["Stuff {it} into a pocket", "Move {it} out of the way"]
    undo: Pull {it} off
    once: true
  switching:
    verbs: start stop switch power press activate boot launch click select turn_on turn_off shut_down restart enable
    slips: [["{step}, but let go too soon", "Go back and {step}"]]
    instead: ["Unplug {it}", "Dust {it} off"]
    undo: Reset {it}
    once: true
  opening:
    verbs: open unlock unwrap unscrew uncap unzip unfold loosen undo unpack uncover
    slips:
      - ["{step} only partway", "Go back and {step} fully"]
      - ["{step} roughly, cracking something", "Replace the cracked part"]
    undo: Put {it} back as before
    once: true
    clears: true
  removing:
    verbs: remove take pull detach disconnect unplug lever lift extract strip peel unload pry prise
    slips:
      - ["{step}, but drop {them} on the floor", "Pick {it} up off the floor and clean {them}"]
      - ["{step} with a jerk, damaging {them}", "Swap the damaged one for a spare"]
    instead: ["Wipe {it} with a cloth", "Press {it} further in"]
    undo: Put {it} back
    once: true
    clears: true
  fetching:
    verbs: get fetch grab gather collect retrieve obtain pick bring
    slips: [["{step}, but drop {them} on the floor", "Pick {it} up off the floor and clean {them}"]]
    instead: ["Put {it} away on the shelf", "Count {it}"]
    undo: Put {it} back
    once: true
  discarding:
    verbs: discard dispose throw empty drain dump aspirate strain
    slips:
      - ["{step}, but leave about half behind", "Go back for the rest"]
      - ["{step}, but spill some on {surface}", "Wipe up the spill"]
    instead: ["Put a cover over {it}", "Shake {it}"]
    undo: Clear up the mess
    once: true
  closing:
    verbs: close shut cap seal cover wrap lock zip tape
    slips:
      - ["{step}, but leave a gap on one side", "Go back and close the gap"]
      - ["{step} only loosely", "Go back and {step} tightly"]
    instead: ["Wipe {it} with a cloth", "Push {it} out of the way"]
    undo: Open {it} up
    once: true
  fastening:
    verbs: tighten screw bolt fasten torque clamp secure tie crimp nail rivet staple solder glue weld
    slips:
      - ["{step}, but leave {them} loose", "Go back and make {it} fast"]
      - ["{step} with too much force, splitting something", "Replace the split part and {step}"]
    instead: ["Put a drop of oil on {it}", "Brush the dirt off {it}"]
    undo: Undo {it}
  fitting:
    verbs: >-
      place put set lay insert fit refit seat mount attach install load push slide position arrange stick align connect
      plug hang assemble hook clip thread replace transfer return move stack pack
    slips:
      - ["{step}, but the wrong way round", "Turn {it} the right way round"]
      - ["{step} at a slant", "Straighten {it}"]
      - ["{step} only part of the way", "Press {it} fully home"]
    instead: ["Wipe {it} with a cloth", "Pack {it} away in a drawer", "Measure {it} with a ruler"]
    undo: Take {it} back off
    once: true
  cutting food:
    verbs: cut chop slice dice mince grate shred halve quarter julienne cube trim
    trades: [kitchen]
    slips:
      - ["{step}, leaving big uneven chunks", "Go over the big chunks with the knife"]
      - ["{step}, but knock some onto the floor", "Sweep that up and cut some more"]
    instead: ["Mash {it} with a fork", "Soak {it} in water", "Crush {it} with a rolling pin"]
    undo: Throw that away and get a fresh lot
    once: true
  cutting:
    verbs: cut saw drill trim slice snip file sand punch score grind prune
    slips: [["{step}, but wander off the line", "Go back and true up the edge"], ["{step} at a slant", "Square it up"]]
    instead: ["Bend {it} by hand", "Mark {it} with a pencil"]
    undo: Scrap that piece and get a new one
    once: true
  mixing:
    verbs: mix stir whisk beat blend combine fold toss shake vortex knead cream whip mash resuspend dissolve swirl
    slips:
      - ["{step}, but leave lumps at the bottom", "Go back and work the lumps out"]
      - ["{step} too hard, slopping some over the side", "Wipe up the spill and make up what was lost"]
    instead: ["Pass {it} through a sieve", "Warm {it} up", "Put {it} in the fridge"]
    undo: Throw that away and make up a fresh lot
  cooking:
    verbs: cook fry saute sauté bake roast grill toast brown sear broil microwave melt caramelize simmer boil steam reduce
    trades: [kitchen]
    slips:
      - ["{step}, but let the bottom burn", "Scrape off the burnt part"]
      - ["{step}, but take {them} off the heat far too soon", "Put {it} back on the heat to finish"]
    instead: ["Put {it} in the fridge", "Soak {it} in cold water", "Mash {it} with a fork"]
    undo: Throw that away and make up a fresh lot
  heating:
    verbs: heat preheat warm boil incubate thaw autoclave bake melt reheat
    slips: [["{step}, but let {them} get far too hot", "Let {it} cool to the right temperature"]]
    instead: ["Chill {it}", "Shake {it}", "Wipe {it} dry"]
    undo: Let {it} come back to room temperature
  cooling:
    verbs: cool chill refrigerate freeze store keep rest
    slips: [["{step}, but leave {them} next to the heater", "Move {it} away from the heater"]]
    instead: ["Warm {it} up", "Throw {it} away"]
    undo: Fetch {it} back
    once: true
  spinning:
    verbs: centrifuge spin pellet
    trades: [laboratory]
    slips: [["{step} with the rotor unbalanced", "Balance the rotor and {step}"]]
    instead: ["Vortex {it}", "Leave {it} to stand in the rack"]
    undo: Take {it} back out
  cleaning:
    verbs: clean wash rinse wipe scrub dry disinfect sanitize sanitise sterilize flush mop sweep brush polish rub blot pat
    slips:
      - ["{step}, missing one side", "Go back over the side that was missed"]
      - ["{step}, but leave dirty streaks", "Go back over the streaks"]
    instead: ["Blow on {it}", "Shake {it}", "Look {it} over"]
    undo: Wipe {it} off
  coating:
    verbs: spread apply coat grease paint spray oil lubricate butter dip soak smear prime
    slips:
      - ["{step}, but leave bare patches", "Go back over the bare patches"]
      - ["{step}, dripping some on {surface}", "Wipe up the drips"]
    instead: ["Wipe {it} with a dry cloth", "Put {it} away on the shelf"]
    undo: Wipe that off
  measuring:
    verbs: measure weigh count read calibrate
    slips: [["{step} by eye, without any instrument", "Go back and {step} with the instrument"]]
    instead: ["Put {it} away on the shelf", "Shake {it}"]
    undo: Discard that reading
  checking:
    verbs: check inspect test examine verify confirm ensure review taste look observe compare
    slips: [["{step} with only a passing glance", "Go back and {step} thoroughly"]]
    instead: ["Wipe {it} with a cloth", "Move {it} out of the way"]
    undo: Disregard that result
  writing:
    verbs: label write record sign note mark log enter print date
    slips:
      - ["{step}, but smudge the writing", "Write over the smudge clearly"]
      - ["{step}, but put down yesterday's date", "Change the date to today's"]
    instead: ["Photograph {it}", "Move {it} out of the way"]
    undo: Cross that out
  any:
    verbs: serve sift roll flip inflate scan let leave wait repeat make prepare use allow turn shape form divide invert log_in log_out
    slips: [["{step}, but break off halfway", "Go back and finish the job"]]
    instead: ["Move {it} out of the way", "Look {it} over"]
    undo: Put things back as they were

# signs: words that give the trade away. stuff: stands in for a step's missing object.
# extras: an action outside the procedure, and what takes it back. The first trade is for work that shows too few signs.
trades:
  any:
    signs: ""
    surface: the floor
    stuff: the work
    extras:
      - ["Take a photo of {it}", Delete the photo]
      - [Answer the telephone, Hang up the telephone]
      - [Open the window, Shut the window]
      - [Unwrap a sandwich, Put the sandwich away]
  workshop:
    signs: screw bolt nut wrench cable wheel panel bracket board battery drill
    surface: the bench
    stuff: the workpiece
    extras:
      - ["Spray lubricant over {it}", "Wipe the lubricant off"]
      - ["Stick a strip of masking tape on {it}", "Peel the masking tape off"]
      - ["Scribble on {it} with a marker pen", "Rub the marker off"]
      - [Tip a box of spare parts out onto the bench, Put the spare parts back in their box]
      - [Stand a mug of tea in the middle of the bench, Take the mug of tea away]
  kitchen:
    signs: >-
      bowl pan pot oven salt pepper butter flour sugar egg cook bake onion garlic sauce dough cup tablespoon teaspoon tbsp
      tsp milk cheese serve skillet coffee tea simmer knife plate jar mug
    surface: the counter
    stuff: the mixture
    extras:
      - [Throw in a handful of raisins, Pick the raisins back out]
      - [Grate some nutmeg over everything, Scrape the nutmeg off]
      - [Squirt in some ketchup, Spoon the ketchup back out]
      - [Switch the toaster on, Switch the toaster back off]
      - [Open a tin of sweetcorn, Put the sweetcorn away]
  laboratory:
    signs: buffer centrifuge incubate pipette pipet sample reagent ml µl ul supernatant vortex dna cell slide stain pellet
    surface: the bench
    stuff: the sample
    extras:
      - ["Put {it} under the ultraviolet lamp", "Take {it} out from under the lamp"]
      - [Spray bleach over the rack, Wipe the bleach off the rack]
      - ["Stand {it} on the windowsill in the sun", "Fetch {it} back from the windowsill"]
      - [Switch the sonicator on, Switch the sonicator back off]

# Words that people mix up. A wrong thing or quality stays wrong in later steps; a manner does not.
confusions:
  thing:
    - salt sugar
    - flour cornstarch
    - butter margarine lard
    - milk cream yoghurt
    - oil vinegar
    - honey syrup
    - onion leek shallot
    - garlic ginger
    - parsley coriander mint
    - basil oregano thyme
    - cumin cinnamon paprika
    - lemon lime
    - chicken pork
    - beef lamb
    - rice couscous
    - tomato beetroot
    - carrot parsnip
    - ethanol methanol acetone
    - pbs tris
    - screw nail
    - bolt rivet
    - washer spacer
    - glue sealant
    - grease wax
    - soap bleach
    - gloves mittens
  tool:
    - knife cleaver
    - whisk fork
    - spatula ladle
    - bowl jug
    - skillet saucepan
    - oven microwave
    - fridge freezer
    - wrench hammer
    - spanner hammer
    - screwdriver chisel
    - pliers tweezers
    - cloth sponge
    - towel sleeve
    - brush rag
    - pen pencil
    - flask beaker
    - pipette syringe
  quality:
    - left right
    - front rear
    - upper lower
    - red blue green yellow
    - black white
    - large small
    - long short
    - positive negative
    - plastic metal
    - wooden steel
    - clean dirty
    - sterile used
    - fresh stale
    - dry wet
  manner:
    - slowly quickly
    - gently vigorously
    - finely coarsely
    - thinly thickly
    - firmly loosely
    - tightly loosely
    - thoroughly briefly
    - carefully hastily
    - evenly patchily
    - clockwise anticlockwise
    - cold hot
    - warm icy
    - low high

# Verbs that say the same, for the wording of steps that are done right.
synonyms:
  place: [put, set]
  put: [place]
  close: [shut]
  shut: [close]
  check: [inspect]
  inspect: [examine, check]
  examine: [inspect]
  fit: [install]
  install: [fit]
  attach: [fix]
  connect: [hook up]
  discard: [throw away]
  remove: [take away]
  get: [fetch]
  fetch: [get]
  transfer: [move]
  mix: [blend]
  combine: [mix]
  chop: [chop up]
  measure: [measure out]
  heat: [heat up]
  inflate: [pump up]
  tighten: [do up]
  wipe: [wipe down]
  rinse: [rinse off]
  record: [write down]
  centrifuge: [spin]
  verify: [confirm]
  select: [choose]
  sprinkle: [scatter]
