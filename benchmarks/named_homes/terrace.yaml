name: a British terraced house
start: hall
rooms:
  hall:
    doors: [kitchen, front room, landing, shed]
    in:
      coat pegs:
        on:
          mum's raincoat: {in: {pocket: {closed: true}}}
          school bag: {closed: true}
      shoe cupboard: {closed: true}
      hall table: {on: [key dish, post tray]}
      hat and glove basket: {}
      understairs cupboard: {closed: true}
      dog hook: {}
  kitchen:
    in:
      worktop: {on: [kettle, bread bin, fruit bowl, biscuit tin]}
      fridge: {closed: true}
      freezer: {closed: true}
      cooker: {closed: true}
      sink: {}
      under-sink cupboard: {closed: true}
      baking cupboard: {closed: true}
      tea and coffee cupboard: {closed: true}
      tins cupboard: {closed: true}
      plates cupboard: {closed: true}
      glasses cupboard: {closed: true}
      saucepan drawer: {closed: true}
      cutlery drawer: {closed: true}
      tea towel drawer: {closed: true}
      bits and bobs drawer: {closed: true}
      veg rack: {}
      herb shelf: {}
      kitchen table: {}
  front room:
    in:
      settee: {}
      coffee table: {}
      tv cabinet: {closed: true, on: [tv]}
      games cupboard: {closed: true}
      bookshelves: {}
      drinks trolley: {}
      knitting basket: {}
      log basket: {}
  landing:
    floor: 1
    doors: [main bedroom, Ellie's room, bathroom, loft]
    in:
      airing cupboard: {closed: true}
      washing basket: {}
  main bedroom:
    floor: 1
    in:
      bed: {}
      mum's bedside table: {}
      dad's bedside table: {}
      wardrobe: {closed: true}
      drawers:
        in:
          underwear drawer: {closed: true}
          jumper drawer: {closed: true}
          pyjama drawer: {closed: true}
      dressing table: {on: {make-up bag: {closed: true}, jewellery dish: {}}}
  Ellie's room:
    floor: 1
    in:
      bed: {}
      desk: {on: [pen pot]}
      lego box: {closed: true}
      dressing-up box: {closed: true}
      craft drawers: {closed: true}
      teddy hammock: {}
  bathroom:
    floor: 1
    in:
      basin: {}
      bath: {}
      toilet: {}
      first aid cupboard: {closed: true}
      towel shelf: {}
      loo roll basket: {}
  loft:
    floor: 2
    in:
      xmas decorations box: {closed: true}
      camping crate: {}
      paperwork box: {closed: true}
      photo box: {closed: true}
  shed:
    in:
      tool wall: {}
      paint shelf: {}
      gardening shelf: {}
      bike box: {closed: true}
