name: family house
start: hall
rooms:
  hall:
    outline: [[4.5, 0], [6.5, 0], [6.5, 8], [4.5, 8]]
    doors: {living room: [4.5, 2], study: [4.5, 6.2], kitchen: [6.5, 2.5], utility room: [6.5, 6.6], landing: [5.5, 7.3]}
    in:
      console table: {position: [4.72, 0.8], size: [0.35, 1, 0.8], on: {bowl: {in: [key]}, letter: }}
      shoe rack: {position: [6.3, 0.7], size: [0.3, 0.9, 0.5], on: [trainers, boots]}
      coat rack: {position: [6.3, 4.4], size: [0.3, 0.8, 1.7], on: [coat, scarf, umbrella]}
  living room:
    outline: [[0, 0], [4.5, 0], [4.5, 5], [0, 5]]
    in:
      sofa: {position: [2.1, 0.55], size: [2.4, 0.95, 0.8], on: [cushion, cushion, blanket]}
      coffee table: {position: [2.1, 2], size: [1.1, 0.6, 0.42], on: [remote control, magazine]}
      armchair: {position: [0.65, 2.2], size: [0.85, 0.85, 0.9], yaw: 0.3}
      tv stand:
        position: [2.1, 4.75]
        size: [1.6, 0.42, 0.5]
        closed: true
        on: [television, game console]
        in: [game controller, dvd]
      bookcase: {position: [0.2, 4], size: [0.32, 1.4, 1.9], on: [book, book, photo album, vase]}
      toy box: {position: [3.9, 4.6], size: [0.7, 0.45, 0.45], closed: true, in: [toy car, puzzle]}
  study:
    outline: [[0, 5], [4.5, 5], [4.5, 8], [0, 8]]
    in:
      desk:
        position: [1.4, 7.6]
        size: [1.6, 0.75, 0.75]
        on:
          monitor: {position: [1.4, 7.82, 0.97], size: [0.55, 0.18, 0.42]}
          keyboard: {position: [1.4, 7.45, 0.77], size: [0.44, 0.14, 0.03]}
          mouse: {position: [1.78, 7.45, 0.77], size: [0.06, 0.11, 0.04]}
          laptop: {position: [0.85, 7.55, 0.77], size: [0.33, 0.23, 0.02]}
          mug: {position: [2, 7.7, 0.8], size: [0.11, 0.08, 0.1]}
        in:
          drawer: {closed: true, in: [pen, stapler, scissors]}
      office chair: {position: [1.4, 6.7], size: [0.6, 0.6, 1]}
      filing cabinet: {position: [3.2, 7.65], size: [0.45, 0.6, 1], closed: true, in: [passport, folder]}
      shelf: {position: [1.5, 5.2], size: [1.8, 0.3, 1.8], on: [dictionary, camera]}
  kitchen:
    outline: [[6.5, 0], [11, 0], [11, 5.4], [6.5, 5.4]]
    doors: {utility room: [7.4, 5.4]}
    in:
      counter: {position: [8.2, 0.3], size: [2.4, 0.6, 0.9], on: [kettle, toaster, bread]}
      wall cabinet: {position: [8.2, 0.18, 1.75], size: [1.2, 0.35, 0.7], closed: true, in: [glass, glass, mug, plate]}
      sink: {position: [9.8, 0.3], size: [0.8, 0.6, 0.9], on: [sponge, dish soap]}
      dishwasher: {position: [10.7, 1], size: [0.6, 0.6, 0.85], closed: true}
      stove: {position: [10.7, 1.7], size: [0.6, 0.6, 0.9], closed: false, on: [frying pan]}
      drawer_1: {position: [10.7, 2.35, 0.75], size: [0.55, 0.6, 0.15], closed: true, in: [fork, spoon, knife]}
      drawer_2: {position: [10.7, 2.95, 0.75], size: [0.55, 0.6, 0.15], closed: true, in: [whisk, can opener]}
      cupboard: {position: [10.7, 3.75], size: [0.6, 0.9, 2], closed: true, in: [cereal, pasta, rice, tea]}
      fridge: {position: [10.65, 4.8], size: [0.7, 0.7, 1.8], closed: true, in: [milk, butter, egg, yoghurt]}
      dining table: {position: [8.4, 3.2], size: [1, 1.7, 0.75], on: {fruit bowl: {in: [apple, banana]}}}
      bin: {position: [6.75, 0.3], size: [0.35, 0.35, 0.6], closed: true}
  utility room:
    outline: [[6.5, 5.4], [11, 5.4], [11, 8], [6.5, 8]]
    in:
      washing machine: {position: [8.2, 7.65], size: [0.6, 0.6, 0.85], closed: true, on: [laundry detergent]}
      freezer: {position: [9.4, 7.65], size: [1.1, 0.65, 0.85], closed: true, in: [ice cream, frozen peas]}
      shelf:
        position: [10.78, 6.5]
        size: [0.4, 1.6, 1.8]
        on: {iron: , torch: , toolbox: {closed: true, in: [hammer, screwdriver]}}
  landing:
    floor: 1
    outline: [[4.5, 0], [6.5, 0], [6.5, 8], [4.5, 8]]
    doors: {main bedroom: [4.5, 3.4], guest room: [4.5, 5.8], child's room: [6.5, 3.4], bathroom: [6.5, 5.8]}
    in:
      linen cupboard: {position: [5.5, 0.3], size: [1.4, 0.55, 2], closed: true, in: [towel, bed sheet]}
  main bedroom:
    floor: 1
    outline: [[0, 0], [4.5, 0], [4.5, 4.6], [0, 4.6]]
    in:
      bed: {position: [1.05, 2.1], size: [2.1, 1.7, 0.55], on: [pillow, pillow]}
      nightstand_1: {position: [0.25, 0.9], size: [0.45, 0.45, 0.55], closed: false, on: [alarm clock, reading glasses]}
      nightstand_2: {position: [0.25, 3.3], size: [0.45, 0.45, 0.55], closed: false, on: [phone charger, novel]}
      wardrobe:
        position: [3.3, 0.32]
        size: [2, 0.6, 2.1]
        closed: true
        in: {shirt: {}, dress: {}, suitcase: {closed: false}}
      dresser: {position: [2.2, 4.33], size: [1.2, 0.5, 0.9], closed: true, in: [socks, t-shirt], on: [watch]}
  guest room:
    floor: 1
    outline: [[0, 4.6], [4.5, 4.6], [4.5, 8], [0, 8]]
    in:
      bed: {position: [1.05, 7.2], size: [2, 1.4, 0.5]}
      chest: {position: [1, 4.9], size: [1, 0.5, 0.5], closed: true, in: [sleeping bag]}
  child's room:
    floor: 1
    outline: [[6.5, 0], [11, 0], [11, 4.6], [6.5, 4.6]]
    in:
      bed: {position: [10.5, 1.1], size: [0.95, 2, 0.45], on: [teddy bear]}
      desk: {position: [8.2, 0.35], size: [1.1, 0.6, 0.7], closed: false, on: [crayons, notebook]}
      toy box: {position: [10.55, 4.2], size: [0.8, 0.5, 0.5], closed: true, in: [lego, doll]}
      wardrobe: {position: [8.5, 4.28], size: [1.2, 0.6, 1.9], closed: true, in: [pyjamas]}
  bathroom:
    floor: 1
    outline: [[6.5, 4.6], [11, 4.6], [11, 8], [6.5, 8]]
    in:
      sink: {position: [8, 7.72], size: [0.8, 0.5, 0.85], on: [toothbrush, toothpaste, soap]}
      medicine cabinet: {position: [8, 7.9, 1.6], size: [0.6, 0.18, 0.7], closed: true, in: [aspirin, razor]}
      bathtub: {position: [10.55, 7], size: [0.8, 1.8, 0.6], on: [shampoo]}
      toilet: {position: [9.2, 4.98], size: [0.4, 0.7, 0.8], on: [toilet paper]}
      laundry basket: {position: [7.6, 4.9], size: [0.45, 0.45, 0.6], closed: true, in: [jeans]}
