# teachkit format 1
- {scenario: Small, games: 10, mole_speed: 2.5, go_to_jail: no, doubles: ignore}
- scenario: Café
  games: 1000
  go_to_jail: yes
  doubles: third jails
