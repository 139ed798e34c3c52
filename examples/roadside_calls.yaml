- name: a slip in the plate is put right
  seed: 5
  facts:
    location: I-80 eastbound at exit 12
    plate: 4TRX882
  caller:
    slips: [plate]
  expect:
    stored: {plate: 4TRX882}

- name: a caller who cannot see the plate still gets a truck
  seed: 5
  line: highway
  facts:
    plate: null
  expect:
    stored: {plate: null}
    tools: [dispatch]
