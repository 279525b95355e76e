name: a farmhouse with a workshop
start: porch
rooms:
  porch:
    doors: [kitchen, utility, sitting room, workshop]
    in:
      welly rack: {}
      waterproofs rail: {}
      torch shelf: {}
      bowl for loose change: {}
      chicken feed bin: {closed: true}
  kitchen:
    in:
      Aga: {closed: true}
      worktop: {on: [egg basket, garlic pot]}
      fridge: {closed: true, in: [dairy shelf, meat drawer, salad box]}
      chest freezer: {closed: true}
      butler sink: {}
      jam cupboard: {closed: true}
      flour bin: {closed: true}
      baking tins drawer: {closed: true}
      best china cabinet: {closed: true}
      table linen drawer: {closed: true}
      knife drawer: {closed: true}
      sweetie jar: {closed: true}
      cookbook shelf: {}
      man drawer: {closed: true}
      farmhouse table: {}
  utility:
    in:
      ironing pile: {}
      peg bag: {}
      shoe cleaning box: {closed: true}
      cat cupboard: {closed: true}
      vase shelf: {}
      broom cupboard: {closed: true}
      washing machine: {closed: true}
  sitting room:
    doors: [Gran's bedroom, nursery, shower room, study]
    in:
      sofa: {}
      Grandad's chair: {}
      Gran's side table: {}
      jigsaw cupboard: {closed: true}
      DVD shelf: {}
      whisky cabinet: {closed: true}
      magazine basket: {}
      mending basket: {}
  study:
    in:
      bureau: {in: {stamps and envelopes drawer: {closed: true}, chargers drawer: {closed: true}}}
      receipts tray: {}
      map shelf: {}
      manuals folder: {closed: true}
  Gran's bedroom:
    in:
      bed: {}
      bedside cabinet: {}
      hat box: {closed: true}
      tallboy: {in: {tights drawer: {closed: true}, woollens drawer: {closed: true}}}
      perfume tray: {}
      blanket chest: {closed: true}
  nursery:
    in:
      cot: {}
      nappy caddy: {}
      baby clothes drawers: {closed: true}
      soft toy net: {}
      bedtime books ledge: {}
  shower room:
    in:
      basin: {}
      dental cabinet: {closed: true}
      sun cream basket: {}
      spare toiletries box: {closed: true}
  workshop:
    in:
      workbench: {}
      screws and nails drawers: {closed: true}
      power tool cupboard: {closed: true}
      seed tin: {closed: true}
      glue and tape shelf: {}
      safety gear hook: {}
      rope hook: {}
