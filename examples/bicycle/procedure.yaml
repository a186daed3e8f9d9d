name: Change a front inner tube
steps:
  - {id: wheel, text: Take the front wheel off the bicycle}
  - {id: lever, text: Lever one side of the tyre off the rim with a plastic tyre lever}
  - {id: old, text: Pull the old inner tube out}
  - {id: thorns, text: Check the inside of the tyre for thorns}
  - {id: new, text: Put the new inner tube into the tyre}
  - {id: seat, text: Push the tyre back onto the rim}
  - {id: pump, text: Inflate the tyre to 60 psi}
  - {id: refit, text: Fit the front wheel back on the bicycle, after: [seat]}
  - {id: brake, text: Test the front brake, after: [pump, refit]}
