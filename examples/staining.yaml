# Alternatives, a wait, confirmations and reminders. It shows the format, and is no laboratory protocol.
name: Stain a slide
steps:
  - id: gloves
    text: Put on gloves
    critical: true
  - id: scan
    text: Scan the slide's barcode
    confirm: device
  - id: heat
    text: Pass the slide over the heater
    one_of: fix
  - id: methanol
    text: Dip the slide in methanol
    one_of: fix
  - id: stain
    text: Cover the slide with stain
  - id: soak
    text: Leave the stain to soak
    wait: true
    min_seconds: 60
    max_seconds: 180
  - id: rinse
    text: Rinse the slide, then drain it
    repeat: [2, 3]
  - id: cap
    text: Cap the stain bottle
    after: stain
    finally: true
  - id: sign
    text: Sign the log
    after: [rinse, cap]
    confirm: person
