# Who has heart failure, and either takes an anticoagulant or has a weak heart?
criteria:
  failure: {concept: heart failure}
  thinner: {concept: anticoagulants, latest: true}
  weak: {measurement: ejection fraction, below: 40}
select: failure and (thinner or weak)
