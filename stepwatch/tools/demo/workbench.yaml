name: Assemble a sensor box
steps:
  - {id: tray, text: Place the blue tray on the mat}
  - {id: board, text: Fit the green circuit board into the tray}
  - {id: battery, text: Fit the orange battery beside the board}
  - {id: lid, text: Close the box with the white lid}
  - {id: label, text: Stick the yellow label on the lid}
