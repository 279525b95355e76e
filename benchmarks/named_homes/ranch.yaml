name: an American ranch house
start: mudroom
rooms:
  mudroom:
    doors: [kitchen, garage, laundry]
    in:
      key hooks: {}
      coat closet: {closed: true}
      boot tray: {}
      mail basket: {}
      sports locker: {closed: true}
      pet cubby: {}
  kitchen:
    doors: [family room]
    in:
      island: {}
      counter: {on: [coffee maker, utensil crock]}
      refrigerator:
        closed: true
        in:
          crisper drawer: {closed: true}
          cheese drawer: {closed: true}
          door shelf: {}
      freezer drawer: {closed: true}
      range: {closed: true}
      sink: {}
      cleaning cabinet: {closed: true}
      spice cabinet: {closed: true}
      snack cabinet: {closed: true}
      cereal shelf: {}
      pots and pans cabinet: {closed: true}
      tupperware cabinet: {closed: true}
      dish cabinet: {closed: true}
      silverware drawer: {closed: true}
      foil and wrap drawer: {closed: true}
      gadget drawer: {closed: true}
      junk drawer: {closed: true}
  family room:
    doors: [office, master bedroom, Noah's room, bathroom]
    in:
      sectional: {}
      coffee table: {on: [remote caddy]}
      entertainment center: {in: {video game drawer: {closed: true}}}
      blanket basket: {}
      board game shelf: {}
      charging station: {}
  office:
    in:
      desk: {in: {pen drawer: {closed: true}, cord drawer: {closed: true}}}
      tax files: {type: filing cabinet, closed: true}
      safe: {closed: true}
      printer stand: {}
      gift wrap bin: {closed: true}
  master bedroom:
    in:
      bed: {}
      Mom's nightstand: {}
      Dad's nightstand: {}
      closet: {closed: true, in: [tie rack, shoe shelf, sweater shelf]}
      dresser: {in: {sock drawer: {closed: true}, workout clothes drawer: {closed: true}}}
  Noah's room:
    in:
      bunk bed: {}
      nightstand: {}
      toy car bin: {}
      stuffed animal basket: {}
      book nook: {}
  bathroom:
    in:
      vanity: {in: {hair drawer: {closed: true}, shaving drawer: {closed: true}}}
      medicine cabinet: {closed: true}
      shower: {}
      linen closet: {closed: true}
  laundry:
    in:
      washer: {closed: true}
      dryer: {closed: true}
      detergent shelf: {}
      light bulb bin: {}
  garage:
    in:
      minivan: {closed: true, in: {glove compartment: {closed: true}, trunk: {closed: true}, cup holder: {}}}
      tool chest: {closed: true}
      ball bin: {}
      Halloween tote: {closed: true}
      beach stuff: {closed: true}
      fishing shelf: {}
