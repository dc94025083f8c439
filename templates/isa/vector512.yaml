# Plain GNU vectors of 64 bytes.
inherits: isa/vector256.yaml
machine: {isa: vector512, vector_bytes: 64, natural_bytes: 64}
isa: {rank: 3}
spell: {isa: vector512}
