version: v2
lint:
  use:
    - STANDARD
    - COMMENTS
  except:
    # Problem files spell enums briefly: "HUMAN", not "KIND_HUMAN".
    - ENUM_VALUE_PREFIX
