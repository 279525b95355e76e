name: cottage
rooms:
  hall:
    outline: [[0, 0], [3, 0], [3, 4], [0, 4]]
    doors: [kitchen]
    in:
      table: {position: [0.6, 3.4], size: [1, 0.6, 0.75], on: {box: {closed: true, elsewhere: {kitchen/shelf: 0.3}}}}
      sofa: {position: [1.5, 0.5], size: [1.8, 0.8, 0.5]}
  kitchen:
    outline: [[3, 0], [7, 0], [7, 4], [3, 4]]
    in:
      shelf: {position: [5, 3.8], size: [1, 0.3, 1.1]}
      counter: {position: [5, 0.3], size: [2, 0.6, 0.9], on: [kettle]}
      fridge: {position: [6.6, 2], size: [0.7, 0.7, 1.8], closed: true}
