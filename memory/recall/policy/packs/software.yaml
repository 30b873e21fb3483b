title: Software
# A scanner's results are evidence about a component or a release.
types: [component, release, deployment, customer]
unit: release
recipient: customer
min_independent: 1
notice:
  subject: A release that you run needs checking again
  body: |
    Dear {recipient},

    We passed the following on scan results that we no longer rely on:

    {units}

    Why: {reason}

    Please do not roll it out further until you hear from us again. Our reference is {recall}.
