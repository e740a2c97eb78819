msg/ObjectType: |
  string key
  string db
