name: studio
rooms:
  living room:
    outline: [[0, 0], [5, 0], [5, 4], [0, 4]]
    doors: [kitchen, bathroom]
    in:
      bed: {position: [1, 3.2], size: [2, 1.4, 0.5], on: [pillow]}
      wardrobe: {position: [0.7, 0.3], size: [1.2, 0.6, 2], closed: true}
      desk: {position: [3.6, 3.6], size: [1.4, 0.7, 0.75], closed: false, on: [laptop, lamp]}
      sofa: {position: [3.2, 0.5], size: [1.8, 0.9, 0.8]}
  kitchen:
    outline: [[5, 0], [8, 0], [8, 2.4], [5, 2.4]]
    in:
      counter: {position: [6.2, 0.3], size: [1.8, 0.6, 0.9], on: [kettle]}
      fridge: {position: [7.6, 0.35], size: [0.6, 0.6, 1.7], closed: true, in: [milk]}
      cupboard: {position: [7.2, 2.1], size: [1.2, 0.5, 0.9], closed: true, in: [plate, glass]}
      drawer: {position: [6.2, 2.1], size: [0.6, 0.5, 0.2], closed: true, in: [spoon]}
  bathroom:
    outline: [[5, 2.4], [8, 2.4], [8, 4], [5, 4]]
    in:
      sink: {position: [6.4, 3.7], size: [0.6, 0.45, 0.85], on: [soap]}
      cabinet: {position: [7.5, 3.8], size: [0.6, 0.3, 0.7], closed: true}
