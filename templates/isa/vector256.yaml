# Plain GNU vectors of 32 bytes.
inherits: isa/vector.yaml
machine: {isa: vector256, vector_bytes: 32, natural_bytes: 32}
isa: {rank: 2, is_optional: true}
spell: {isa: vector256}
