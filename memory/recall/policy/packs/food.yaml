title: Food
types: [lot, batch, shipment, customer]
unit: batch
recipient: customer
min_independent: 2
notice:
  subject: Please hold product that you received from us
  body: |
    Dear {recipient},

    Please hold the following, and do not sell or use it until you hear from us again:

    {units}

    Why: {reason}

    Please reply with how much you still have, and where the rest went. Our reference is {recall}.
