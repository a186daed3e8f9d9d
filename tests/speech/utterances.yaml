# Things that a worker might say, model-written and model-labelled: "step when sentence", or "- sentence" for no evidence.
# Steps count from 1. The rules were written with them in view.
bicycle:
  steps:
    - Remove the wheel from the frame
    - Lever the tyre off the rim
    - Pull out the inner tube
    - Roughen the area around the hole with sandpaper
    - Press the patch onto the tube
    - Inflate the tyre with the pump
  said:
    - 1 now I'm taking the wheel off the frame.
    - 2 now Okay, levering the tyre off the rim.
    - 3 now Now I pull the inner tube out.
    - 4 now I'm just sanding around the hole a bit.
    - 5 now Pressing the patch down hard so it doesn't lift.
    - 6 now Let's pump the tyre up.
    - 4 soon Next I'll rough up the hole with sandpaper.
    - 6 soon After this I need to inflate the tyre.
    - 3 earlier I've just pulled the tube out.
    - 1 earlier I already removed the wheel.
    - 5 earlier Did I put the patch on?
    - "- I haven't inflated the tyre yet."
    - "- I'm not going to bother with the sandpaper."
    - "- This wheel is really filthy."
    - "- Where did the pump go?"
    - "- My brother patched a tube last week."
    - "- Are we still on for lunch at one?"
    - "- I'm thinking of going camping."
laboratory:
  steps:
    - Put on gloves
    - Label the sample tubes
    - Pipette 200 microlitres of buffer into each tube
    - Vortex the tubes for 10 seconds
    - Spin the tubes in the centrifuge for 2 minutes
    - Discard the supernatant
  said:
    - 1 now Right, I'm putting my gloves on.
    - 2 now I'm writing the labels on the tubes.
    - 3 now Adding two hundred microlitres of buffer to each one.
    - 4 now Now we vortex them for ten seconds.
    - 5 now The tubes go into the centrifuge now.
    - 6 now I am pouring off the supernatant, careful not to lose the pellet.
    - 5 soon Then we're going to spin them in the centrifuge.
    - 3 soon I'm about to add the buffer.
    - 6 soon Should I discard the supernatant?
    - 2 earlier The tubes are all labelled.
    - 4 earlier I think I vortexed them.
    - "- I forgot to put on gloves."
    - "- We didn't label the tubes."
    - "- That centrifuge is so loud."
    - "- I hate these gloves."
    - "- Has anyone seen my phone?"
    - "- The meeting got moved to Thursday."
    - "- Thank you."
dressing:
  steps:
    - Wash your hands with soap
    - Take off the old dressing
    - Rinse the wound with saline
    - Pat the skin dry with gauze
    - Apply a new dressing
    - Secure the edges with tape
  said:
    - 1 now First I wash my hands.
    - 2 now I'm peeling the old dressing away.
    - 3 now I'm flushing the wound with some saline.
    - 4 now Just drying the skin with a bit of gauze.
    - 5 now Now we're putting the fresh dressing on.
    - 6 now And tape down the edges.
    - 3 soon In a minute I will rinse it with saline.
    - 6 soon I still have to tape the edges.
    - 1 earlier I washed my hands a moment ago.
    - 4 earlier I've finished drying the skin.
    - 1 earlier Have I washed my hands?
    - "- Don't take the old dressing off yet."
    - "- I'll skip the tape."
    - "- The wound looks much better today."
    - "- We're running low on gauze."
    - "- How are the grandchildren?"
    - "- Tomorrow we'll put on a new dressing."
    - "- It's been raining all morning."
computer:
  steps:
    - Unplug the power cable
    - Unscrew the side panel
    - Open the clips of the memory slot
    - Push the memory module in until it clicks
    - Blow the dust out of the fan
    - Switch the computer on
  said:
    - 1 now I'm pulling the power cord out.
    - 2 now Undoing the screws on the side panel.
    - 3 now So now I flip the clips on the slot open.
    - 4 now I'm pushing the memory in until I hear a click.
    - 5 now Here I'm blowing the dust off the fan.
    - 6 now Let me turn the computer on.
    - 5 soon Once that's in I'll clean the dust from the fan.
    - 2 soon The next thing is to unscrew the side panel.
    - 4 soon Do I push the module in now?
    - 1 earlier I have unplugged the power.
    - 3 earlier We opened the clips earlier.
    - "- I can't get the side panel off."
    - "- No need to blow out the dust."
    - "- Memory costs a fortune these days."
    - "- What a noisy fan."
    - "- She switched her computer on and it smoked."
    - "- Could you shut the door, please?"
    - "- I'm getting hungry."
kitchen:
  steps:
    - Crack two eggs into a bowl
    - Whisk the eggs with a pinch of salt
    - Melt the butter in the pan
    - Pour the mixture into the pan
    - Sprinkle grated cheese on top
    - Fold the omelette in half
  said:
    - 1 now I'm cracking a couple of eggs into the bowl.
    - 2 now Beating the eggs with a little salt.
    - 3 now Now melt some butter.
    - 4 now I pour the mixture in the pan.
    - 5 now We're scattering cheese over the top.
    - 6 now Okay, I'm folding the omelette over.
    - 6 soon When it sets I'm gonna fold it in half.
    - 3 soon I'll melt the butter next.
    - 2 earlier I whisked the eggs already.
    - 5 earlier I've sprinkled the cheese on.
    - 3 earlier Wait, did I melt the butter?
    - "- I never added the cheese."
    - "- I won't whisk the eggs."
    - "- These eggs came from the market."
    - "- I love the smell of butter."
    - "- Who won the game last night?"
    - "- The kids are back at four."
    - "- Hang on, someone's at the door."
plumbing:
  steps:
    - Shut off the water supply
    - Remove the tap handle
    - Loosen the valve with a spanner
    - Replace the rubber washer
    - Wrap sealing tape around the thread
    - Check the joint for leaks
  said:
    - 1 now I'm turning the water off.
    - 2 now Taking the handle off the tap.
    - 3 now Now I'm loosening the valve with the spanner.
    - 4 now I swap the old washer for a new one.
    - 5 now Alright, winding some tape round the thread.
    - 6 now I'm checking that it isn't leaking.
    - 4 soon After that the washer has to be replaced.
    - 6 soon Finally we will look for leaks.
    - 5 soon Maybe I should wrap tape on the thread.
    - 1 earlier The water is shut off.
    - 3 earlier I just loosened the valve.
    - "- I didn't shut the water off."
    - "- I'm leaving out the sealing tape."
    - "- That's a cheap tap."
    - "- Pass me the spanner."
    - "- They replaced the washer last year."
    - "- Traffic was terrible on the way here."
    - "- I could murder a cup of tea."
radio:
  steps:
    - Open the case
    - Remove the old battery
    - Insert the new battery
    - Close the case
    - Switch the radio on
  said:
    - 1 now Case open.
    - 1 now I'm unclipping the case.
    - 2 now Old battery out.
    - 2 now Out comes the old battery.
    - 2 now I'm taking the old battery out.
    - 3 now Battery in.
    - 3 now In goes the new battery.
    - 3 now Now the new battery.
    - 3 now I'm fitting the new battery.
    - 3 now I'm popping the fresh battery in.
    - 3 now Putting the new battery in.
    - 3 now I'm starting to install the new battery.
    - 3 soon Next up, insert the new battery.
    - 4 now I'm shutting the case.
    - 4 earlier The case is closed.
    - 5 now Radio on.
    - 5 now I'm turning on the radio.
    - 5 now Powering up the radio.
    - "- New batteries are so expensive."
    - "- I'm looking for the new battery."
    - "- Tom is inserting the new battery."
    - "- Tom inserted the new battery."
    - "- The apprentice opens the case."
    - "- I'm listening to the radio."
    - "- Just in case."
    - "- The old battery went flat in a week."
    - "- Can you pass me the new battery?"
    - "- You should insert the new battery."
    - "- I'm pretending to insert the new battery."
    - "- Step three says insert the new battery."
    - "- Hang on, before I insert the new battery."
    - "- Inserting the new battery is fiddly."
    - "- I'm ordering a new battery."
    - "- I dropped the new battery."
    - "- I'm switching the radio off."
    - "- I heard it on the radio."
    - "- The case opens easily."
    - "- Nice radio."
    - "- The new battery."
printer:
  steps:
    - Lift the front cover
    - Pull out the empty cartridge
    - Shake the new cartridge
    - Slide the new cartridge into the slot
    - Load paper into the tray
    - Print a test page
  said:
    - 1 now I'm raising the cover.
    - 1 now Cover up.
    - 2 now Removing the empty cartridge.
    - 3 now I'm giving the new cartridge a shake.
    - 4 now New cartridge in.
    - 4 now I'm inserting the new cartridge.
    - 5 now Now I fill the tray with paper.
    - 5 earlier I've put the paper in.
    - 6 soon Next I'll run a test page.
    - 6 now Printing the test page.
    - "- Cartridges cost more than the printer."
    - "- I'm looking at the test page."
    - "- Maria loads the paper on Mondays."
    - "- Paper jams drive me mad."
    - "- I'm reading about the new cartridge."
    - "- Watch your fingers on the cover."
    - "- We order paper by the box."
    - "- Somebody left a page in the tray."
    - "- I spilled coffee on the cover."
    - "- Empty cartridges get recycled."
    - "- Funny little slot."
    - "- I'm paying for the paper myself."
painting:
  steps:
    - Sand the door
    - Wipe off the dust
    - Mask the hinges with tape
    - Stir the paint
    - Brush on the first coat
    - Rinse the brush
  said:
    - 1 now I'm rubbing the door down.
    - 1 earlier I've sanded the door.
    - 2 now Cleaning the dust off.
    - 3 now I'm taping over the hinges.
    - 3 now Covering the hinges with tape.
    - 4 now Now I mix the paint.
    - 5 now First coat going on.
    - 5 now I'm applying the first coat.
    - 6 soon Then I'll wash the brush.
    - 6 earlier Brush rinsed.
    - "- Dust gets everywhere."
    - "- I'm leaning on the door."
    - "- Good paint lasts for years."
    - "- I'm opening the door for the dog."
    - "- The neighbour sanded his door."
    - "- I borrowed this brush."
    - "- Hinges squeak in winter."
    - "- I'm choosing a paint for the hall."
    - "- Mind the paint."
    - "- I'm taking my coat off."
    - "- Dad's stirring the paint."
    - "- Lovely brush, this."
engine:
  steps:
    - Jack up the car
    - Unscrew the drain plug
    - Drain the old oil into a pan
    - Fit a new filter
    - Pour in fresh oil
    - Check the level with the dipstick
  said:
    - 1 now I'm lifting the car.
    - 2 now Drain plug out.
    - 2 now I'm undoing the drain plug.
    - 3 now Letting the old oil run into the pan.
    - 4 now New filter on.
    - 4 earlier I've installed the new filter.
    - 5 now I'm adding the fresh oil.
    - 5 soon Next I'll top up the oil.
    - 6 now I'm reading the level off the dipstick.
    - 6 now Checking the level.
    - "- Oil prices keep going up."
    - "- I'm selling the car in spring."
    - "- Priya is fitting the new filter."
    - "- I'm looking for the dipstick."
    - "- Filters come in all sizes."
    - "- I'm driving the car home."
    - "- Old oil stinks."
    - "- I'm standing in the oil."
    - "- Hand me the pan."
    - "- I lost the drain plug once."
    - "- Stubborn plug."
    - "- I'm checking my messages."
coffee:
  steps:
    - Fill the kettle with water
    - Grind the beans
    - Put a paper filter in the cone
    - Tip the grounds into the filter
    - Pour hot water over the grounds
    - Throw away the filter
  said:
    - 1 now I'm putting water in the kettle.
    - 2 now Grinding the beans.
    - 2 earlier Beans done.
    - 3 now Paper filter in.
    - 3 now I'm placing a filter in the cone.
    - 4 now I'm spooning the grounds into the filter.
    - 4 now In go the grounds.
    - 5 now Now I pour the hot water on.
    - 6 now I'm binning the filter.
    - 6 soon I'll discard the filter next.
    - "- Beans grow in Brazil."
    - "- I'm smelling the beans."
    - "- Kettles take forever."
    - "- The waiter pours the water."
    - "- I'm drinking some water."
    - "- Hard water round here."
    - "- I'm writing a paper."
    - "- I'm buying filters online."
    - "- Back to the daily grind."
    - "- We keep the beans in the freezer."
    - "- I'm staring at the kettle."
    - "- Grounds make good compost."
