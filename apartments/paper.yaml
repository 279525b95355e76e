# After the apartment of the factor-graph paper: a hallway, five rooms, 35 pieces of furniture and 51 items.
# The paper names the rooms, the furniture of its map and the places of a few items; the rest is ours.
# As there, every room starts closed, and a shelf or drawer in a cupboard counts as a piece of its own.
name: the paper's apartment
start: hallway
rooms:
  hallway:
    closed: true
    outline: [[5, 0], [6.6, 0], [6.6, 9], [5, 9]]
    doors: [living room, bedroom, kitchen, storage, bathroom]
    in:
      cabinet: {position: [5.8, 8.7], size: [1.2, 0.45, 1.1], closed: true, in: [shoes, umbrella], on: [key]}
      drawer: {position: [6.35, 0.6], size: [0.4, 0.6, 0.2], closed: true, in: [gloves]}
  living room:
    closed: true
    outline: [[0, 0], [5, 0], [5, 5], [0, 5]]
    in:
      sofa: {position: [2, 0.55], size: [2.2, 0.9, 0.8], on: [cushion]}
      table: {position: [2, 2], size: [1.2, 0.7, 0.45], on: [remote control, candle, newspaper]}
      shelf: {position: [0.2, 3], size: [0.35, 1.8, 1.9], in: [book]}
      cabinet:
        position: [2.6, 4.7]
        size: [1.8, 0.5, 0.8]
        closed: true
        in:
          drawer_1: {closed: true, in: [battery]}
          drawer_2: {closed: true, in: [playing cards]}
          board game:
  bedroom:
    closed: true
    outline: [[0, 5], [5, 5], [5, 9], [0, 9]]
    in:
      bed: {position: [1.1, 7.4], size: [2.1, 1.6, 0.5], on: [pillow, blanket]}
      nightstand:
        position: [0.3, 6.2]
        size: [0.45, 0.45, 0.55]
        on: [alarm clock]
        in:
          drawer: {closed: true, in: [tissues]}
      closet:
        position: [3.6, 8.65]
        size: [2, 0.6, 2.1]
        closed: true
        in:
          drawer_1: {closed: true, in: [shirt]}
          drawer_2: {closed: true, in: [socks]}
          drawer_3: {closed: true, in: [belt]}
          jacket:
  kitchen:
    closed: true
    outline: [[6.6, 0], [11, 0], [11, 4], [6.6, 4]]
    in:
      counter: {position: [8.2, 0.3], size: [2.4, 0.6, 0.9], on: [bread, kettle, apple]}
      drawer_1: {position: [7.3, 0.75], size: [0.5, 0.3, 0.15], closed: true, in: [dish towel]}
      drawer_2: {position: [7.9, 0.75], size: [0.5, 0.3, 0.15], closed: true, in: [ladle]}
      drawer_3: {position: [8.5, 0.75], size: [0.5, 0.3, 0.15], closed: true, in: [knife, fork, spoon]}
      drawer_4: {position: [9.1, 0.75], size: [0.5, 0.3, 0.15], closed: true, in: [aluminium foil]}
      oven: {position: [10.65, 1.2], size: [0.6, 0.6, 0.9], closed: true, in: [baking tray], on: [pan]}
      fridge: {position: [10.65, 2.4], size: [0.6, 0.7, 1.8], closed: true, in: [milk, butter, cheese]}
      table: {position: [8.6, 2.2], size: [1.2, 0.8, 0.75]}
      cupboard_1:
        position: [8, 3.7]
        size: [1, 0.5, 0.9]
        closed: true
        in:
          shelf_1: {on: [plate, bowl]}
          shelf_2: {on: [pot]}
      cupboard_2: {position: [9.2, 3.7], size: [1, 0.5, 0.9], closed: true, in: [cup, glass, cereal]}
  storage:
    closed: true
    outline: [[6.6, 4], [11, 4], [11, 6.2], [6.6, 6.2]]
    in:
      freezer: {position: [10.55, 5.1], size: [0.7, 1.1, 0.9], closed: true, in: [ice cream, frozen pizza]}
      cabinet:
        position: [8.6, 5.9]
        size: [1.4, 0.5, 1.9]
        closed: true
        in:
          drawer: {closed: true, in: [hammer]}
          light bulb:
          detergent:
  bathroom:
    closed: true
    outline: [[6.6, 6.2], [11, 6.2], [11, 9], [6.6, 9]]
    in:
      sink: {position: [8.4, 8.7], size: [0.7, 0.5, 0.85], on: [soap, toothbrush]}
      bathtub: {position: [10.55, 7.6], size: [0.8, 1.7, 0.6], on: [shampoo]}
      cabinet:
        position: [8.6, 6.45]
        size: [0.9, 0.4, 1.6]
        closed: true
        in:
          drawer_1: {closed: true, in: [comb]}
          drawer_2: {closed: true}
          towel:
          toilet paper:
