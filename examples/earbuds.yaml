name: Pack earbuds
steps:
  - {id: open, text: Open the case}
  - {id: left, text: Seat the left earbud}
  - {id: right, text: Seat the right earbud, after: [open]}
  - {id: close, text: Shut the lid, after: [left, right], check: Is the lid flush?}
  - {id: wipe, text: Wipe the case, optional: true, repeat: [1, 3], max_seconds: 20}
