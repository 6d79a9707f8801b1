Damage: _a
Aliases:
  Routine: { a: _a }
