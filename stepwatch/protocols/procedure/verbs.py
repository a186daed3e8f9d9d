"""English verbs that bring something to an end, by the kind of result."""

from stepwatch.protocols.procedure.importing.wording import vocabulary

# A thing is then somewhere.
PLACING = vocabulary("""add arrange drop fit hang insert lay load mount move place position pour put return seat set
    slide spread sprinkle stack stick transfer""")
REMOVING = vocabulary("lift pull remove take")
SWITCHING = vocabulary("switch turn power")
# The participle names a state that shows. Stirring, heating and tightening leave none.
CHANGING = vocabulary("""assemble attach bend bolt break cap chop clamp clip close coil connect cover crack cut detach
    dice disconnect fasten fill fold fit glue grate halve insert install label lower mince mount peel plug raise roll
    screw seal shred shut slice solder stack tape tie top uncap uncover unfold unplug unwrap wrap zip""")
# There is a point at which it is done, though a picture may not show it.
FINISHING = vocabulary("""adjust align aspirate bring calculate calibrate coat collect combine count crimp decant dilute
    discard dispose dissolve divide drain drill elute fetch filter flip form garnish gather grease inject loosen make
    mark measure pack pick pipet pipette preheat prepare reassemble reattach reconnect record refit reinstall replace
    resuspend season secure separate serve sign split strain strip thaw tighten torque trim unclip unpack unscrew weigh
    write""")
