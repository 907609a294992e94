# JSON Schemas of the configuration, and of a file in experiments/.

config:
  type: object
  additionalProperties: false
  properties:
    seed: { type: integer, minimum: 0 }
    seeds: { type: integer, minimum: 1, maximum: 100 }
    size: { enum: [default, quick, large] }
    folder: { type: string, pattern: "^[^{}]+$" }
    batches: { type: [integer, "null"], minimum: 1, maximum: 1000 }
    experiments:
      type: object
      additionalProperties: { type: object }
    studies:
      type: object
      propertyNames: &name { type: string, pattern: "^[A-Za-z][A-Za-z0-9_]*$" }
      additionalProperties: { type: object }
    estimators:
      type: object
      propertyNames: *name
      additionalProperties:
        type: [string, object]
        pattern: &class '^\w+(\.\w+)*:\w+$'
        additionalProperties: false
        required: [class]
        properties:
          class: { type: string, pattern: *class }
          parameters: { type: object }
    downloads:
      type: object
      additionalProperties: false
      properties:
        youth_rescans:
          type: object
          additionalProperties: false
          properties:
            source: { type: string }
            sha256: { type: string, pattern: "^[0-9a-f]{64}$" }
    resources:
      type: object
      additionalProperties: false
      properties:
        default: &resources
          type: object
          additionalProperties: false
          properties:
            mem_mb: { type: integer, minimum: 1 }
            runtime: { type: integer, minimum: 1 }
        data: *resources
        estimate: *resources
        summarise: *resources
        bounds: *resources
        fit: *resources
        figure: *resources
        claims: *resources
        index: *resources
    tolerance: &tolerance
      type: object
      additionalProperties: false
      properties:
        relative: { type: number, minimum: 0 }
        absolute: { type: number, minimum: 0 }

experiment:
  type: object
  additionalProperties: false
  required: [title, paper, order, caption, alt, schema, default, quick, large]
  properties:
    title: { type: string }
    paper: { enum: [A, B, eivfit] }
    original: { type: string } # the paper's own figure that this one redraws
    order: { type: integer }
    caption: { type: string }
    alt: { type: string } # what the picture shows, for those who cannot see it
    columns: { type: object, additionalProperties: { type: string } } # the key to the CSV file
    schema: { type: object } # the JSON Schema of each setting
    default: { type: object }
    quick: { type: object }
    large: { type: object }
    inputs: { type: array, items: { type: string } }
    downloads: { type: array, items: { type: string } } # a figure with any is outside the default run
    compares_methods: { type: boolean } # its experiment has `estimate_own`
    batches: { type: integer, minimum: 1 }
    tolerance: *tolerance
