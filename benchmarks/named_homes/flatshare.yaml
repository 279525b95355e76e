name: a shared flat
start: entrance
rooms:
  entrance:
    doors: [kitchen, living room, Priya's bedroom, Tom's bedroom, bathroom, storage]
    in:
      coat stand:
        on:
          Tom's jacket: {in: {inside pocket: {closed: true}}}
          Priya's handbag: {closed: true}
      tray for keys: {}
      shoe bench: {}
      umbrella bucket: {}
      bag of bags: {}
  kitchen:
    in:
      counter: {on: [knife block, coffee corner]}
      fridge: {closed: true, in: [Priya's shelf, Tom's shelf, drinks shelf]}
      oven: {closed: true}
      sink: {}
      cupboard under sink: {closed: true}
      pasta and rice shelf: {}
      oils and vinegars: {type: shelf}
      cupboard for mugs: {closed: true}
      crockery cupboard: {closed: true}
      spice drawer: {closed: true}
      utensil drawer: {closed: true}
      breakfast cupboard: {closed: true}
      potato and onion basket: {}
      recycling: {}
      dining table: {}
  living room:
    in:
      couch: {}
      coffee table: {}
      record shelf: {}
      tech drawer: {closed: true}
      candle drawer: {closed: true}
      plant shelf: {}
      yoga corner: {}
      wine rack: {}
  Priya's bedroom:
    in:
      bed: {}
      bedside table: {}
      desk: {}
      wardrobe: {closed: true}
      scarf hooks: {}
      art supplies cart: {}
      important documents folder: {closed: true}
  Tom's bedroom:
    in:
      bed: {}
      bedside table: {}
      desk: {}
      clothes rail: {}
      gym bag: {closed: true}
      music shelf: {}
      camera shelf: {}
  bathroom:
    in:
      sink: {on: [toothbrush mug]}
      shower caddy: {}
      Priya's basket: {}
      Tom's basket: {}
      meds box: {closed: true}
      towel hooks: {}
  storage:
    in:
      DIY box: {closed: true}
      battery tin: {closed: true}
      travel box: {closed: true}
      laundry shelf: {}
      spare bedding bag: {closed: true}
      cleaning corner: {}
