# teachkit format 1
- scenario: A herd
  android_memory: 3
  strategies: 5
  games: 10
- scenario: Near the transition
  android_memory: 7
  strategies: 2
  games: 10
