version: 1
name: cottage
start: hall
rooms:
  hall:
    outline: [[0.0, 0.0], [3.0, 0.0], [3.0, 4.0], [0.0, 4.0]]
    doors: [kitchen]
    in:
      table:
        position: [0.6, 3.4]
        size: [1.0, 0.6, 0.75]
        on:
          box:
            closed: true
            elsewhere:
              kitchen/shelf: 0.3
      sofa:
        position: [1.5, 0.5]
        size: [1.8, 0.8, 0.5]
      wardrobe:
        position: [2.6, 3.5]
        size: [0.6, 0.6, 1.9]
  kitchen:
    outline: [[3.0, 0.0], [7.0, 0.0], [7.0, 4.0], [3.0, 4.0]]
    doors: [hall]
    in:
      shelf:
        position: [5.0, 3.8]
        size: [1.0, 0.3, 1.1]
      counter:
        position: [5.0, 0.3]
        size: [2.0, 0.6, 0.9]
        on: [kettle]
      fridge:
        closed: true
        position: [6.6, 2.0]
        size: [0.7, 0.7, 1.8]
