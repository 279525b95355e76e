name: a family's condo
start: foyer
rooms:
  foyer:
    doors: [kitchen, living room, main bedroom, Mateo's room, bathroom, laundry closet, balcony]
    in:
      entry table: {on: [key tray, sunglasses bowl]}
      shoe closet: {closed: true}
      backpack hooks: {}
      winter gear bin: {closed: true}
      leash hook: {}
  kitchen:
    in:
      countertop: {on: [toaster, bread basket, banana hook]}
      fridge: {closed: true}
      freezer: {closed: true}
      stove: {}
      dishwasher: {closed: true}
      sink: {}
      under the sink: {closed: true}
      baking shelf: {}
      canned goods cabinet: {closed: true}
      cups and glasses cabinet: {closed: true}
      plates and bowls cabinet: {closed: true}
      cookware drawer: {closed: true}
      flatware drawer: {closed: true}
      cooking utensils drawer: {closed: true}
      tea drawer: {closed: true}
      kids snack bin: {}
      lunch box shelf: {}
      vitamins basket: {}
      everything drawer: {closed: true}
  living room:
    in:
      couch: {}
      coffee table: {}
      media console: {in: {electronics drawer: {closed: true}}}
      bookshelf: {}
      puzzle and game cabinet: {closed: true}
      dog toy basket: {}
      work desk: {in: {office supplies drawer: {closed: true}}}
      bills folder: {closed: true}
  main bedroom:
    in:
      bed: {}
      Ana's nightstand: {}
      Luis's nightstand: {}
      closet: {closed: true}
      dresser:
        in:
          socks and underwear drawer: {closed: true}
          pajama drawer: {closed: true}
          swimsuit drawer: {closed: true}
      jewelry tray: {}
      extra linens chest: {closed: true}
  Mateo's room:
    in:
      bed: {}
      homework desk: {}
      block bin: {}
      art caddy: {}
      costume trunk: {closed: true}
      soccer bag: {closed: true}
  bathroom:
    in:
      sink: {}
      tub: {}
      toilet: {}
      makeup drawer: {closed: true}
      first aid bin: {closed: true}
      hair stuff basket: {}
      towel cabinet: {closed: true}
  laundry closet:
    in:
      washer: {closed: true}
      laundry supplies shelf: {}
      tool drawer: {closed: true}
      holiday bin: {closed: true}
      sewing tin: {closed: true}
  balcony:
    in:
      patio table: {}
      gardening bucket: {}
      grill cart: {}
