# Custom kinds that have every OpenAPI constraint and Kubernetes' CEL libraries, each with valid objects.
kind: Bounded
subresources: {status: {}, scale: {specReplicasPath: .spec.replicas, statusReplicasPath: .status.replicas}}
schema:
  type: object
  required: [spec]
  properties:
    metadata: {type: object, properties: {name: {type: string, maxLength: 20}}}
    spec:
      type: object
      required: [title]
      properties:
        replicas: {type: integer, format: int32, minimum: 0, maximum: 10, default: 1}
        title: {type: string, minLength: 2, maxLength: 8}
        slug: {type: string, pattern: '^[a-z]([-\w.]*[a-z\d])?$'}
        level: {type: string, enum: [low, high], default: low}
        size: {type: integer, enum: [1, 2, 4]}
        ratio: {type: number, minimum: 0, exclusiveMinimum: true, maximum: 1, exclusiveMaximum: true}
        step: {type: integer, multipleOf: 5}
        half: {type: number, multipleOf: 0.5}
        note: {type: string, nullable: true, maxLength: 5}
        budget: {x-kubernetes-int-or-string: true, anyOf: [{type: integer}, {type: string}], pattern: '^\d+%$'}
        tags: {type: array, minItems: 1, maxItems: 3, x-kubernetes-list-type: set, items: {type: string, maxLength: 6}}
        steps: {type: array, items: {type: object, required: [run], properties: {run: {type: string, minLength: 1}, tries: {type: integer, minimum: 1}}}}
        limits: {type: object, minProperties: 1, maxProperties: 2, additionalProperties: {type: integer, maximum: 100}}
        ports:
          type: array
          x-kubernetes-list-type: map
          x-kubernetes-list-map-keys: [port, protocol]
          items:
            type: object
            required: [port]
            properties: {port: {type: integer, minimum: 1, maximum: 65535}, protocol: {type: string, default: TCP, enum: [TCP, UDP]}, name: {type: string, pattern: "^[a-z]+$"}}
    status:
      type: object
      properties: {replicas: {type: integer, minimum: 0}, phase: {type: string, enum: [Up, Down]}}
objects:
- spec: {replicas: 2, title: héllo, slug: a-b, size: 2, ratio: 0.5, step: 10, half: 1.5, note: a, budget: 10%}
  status: {replicas: 2, phase: Up}
- spec: {title: ab, tags: [a, b], steps: [{run: a, tries: 1}, {run: b}], limits: {a: 100}, ports: [{port: 53, name: a}, {port: 53, protocol: UDP}]}
---
kind: Combined
schema:
  type: object
  properties:
    spec:
      type: object
      properties:
        source:
          type: object
          properties: {git: {type: string}, image: {type: string}, tag: {type: string}}
          oneOf: [{required: [git]}, {required: [image]}]
          not: {required: [git, tag]}
        address: {type: string, anyOf: [{format: ipv4}, {format: ipv6}]}
        word: {type: string, allOf: [{minLength: 2}, {pattern: "^[a-z]*$"}], not: {enum: [root, abx]}}
        number: {type: integer, oneOf: [{maximum: 10}, {multipleOf: 2}]}
        free: {type: object, x-kubernetes-preserve-unknown-fields: true, properties: {known: {type: integer}}}
        part:
          type: object
          x-kubernetes-embedded-resource: true
          x-kubernetes-preserve-unknown-fields: true
objects:
- spec: {source: {git: a}, address: 192.0.2.1, word: ab, number: 9, free: {known: 1, other: [a]}}
- spec: {source: {image: a, tag: b}, part: {apiVersion: apps/v1, kind: Part, metadata: {name: a, namespace: b, labels: {a: b}}}}
---
kind: Formatted
schema:
  type: object
  properties:
    spec:
      type: object
      properties:
        bsonobjectid: {type: string, format: bsonobjectid}
        uri: {type: string, format: uri}
        email: {type: string, format: email}
        hostname: {type: string, format: hostname}
        ipv4: {type: string, format: ipv4}
        ipv6: {type: string, format: ipv6}
        cidr: {type: string, format: cidr}
        mac: {type: string, format: mac}
        uuid: {type: string, format: uuid}
        uuid3: {type: string, format: uuid3}
        uuid4: {type: string, format: uuid4}
        uuid5: {type: string, format: uuid5}
        isbn: {type: string, format: isbn}
        isbn10: {type: string, format: isbn10}
        isbn13: {type: string, format: isbn13}
        creditcard: {type: string, format: creditcard}
        ssn: {type: string, format: ssn}
        hexcolor: {type: string, format: hexcolor}
        rgbcolor: {type: string, format: rgbcolor}
        byte: {type: string, format: byte}
        password: {type: string, format: password}
        date: {type: string, format: date}
        duration: {type: string, format: duration}
        time: {type: string, format: date-time}
        short: {type: string, format: k8s-short-name}
        long: {type: string, format: k8s-long-name}
        unknown: {type: string, format: unheard-of}
        int32: {type: integer, format: int32}
        float: {type: number, format: float}
objects:
- spec: {uri: "https://a.invalid/b?c", email: a@example.com, hostname: a.example.com, ipv4: 192.0.2.1, ipv6: "2001:db8::1", cidr: 192.0.2.0/24, mac: "00:00:5e:00:53:01", short: a-b, long: a.b}
- spec: {byte: YQ==, password: a, date: "2024-02-29", duration: 1h30m, time: "2024-01-02T03:04:05.5+02:00", uuid: 00000000-0000-1000-8000-000000000001, unknown: a, int32: 1, float: 1.5}
- spec: {bsonobjectid: 507f1f77bcf86cd799439011, uuid3: 00000000-0000-3000-8000-000000000001, uuid4: 00000000-0000-4000-8000-000000000001, uuid5: 00000000-0000-5000-8000-000000000001, isbn: "0321751043", isbn10: "0321751043", isbn13: 978-0321751041, creditcard: "4111111111111111", ssn: 000-00-0000, hexcolor: "#ffcc00", rgbcolor: "rgb(1,2,3)"}
---
kind: Ruled
subresources: {status: {}}
schema:
  type: object
  x-kubernetes-validations: [{rule: "self.metadata.name.size() < 30"}]
  properties:
    spec:
      type: object
      x-kubernetes-validations:
      - {rule: "self.min <= self.max", messageExpression: "'min is over %d'.format([self.max])", fieldPath: .min}
      - {rule: "has(self.git) != has(self.image)", message: one source, reason: FieldValueRequired}
      - {rule: "!has(oldSelf.owner) || has(self.owner)", reason: FieldValueForbidden, fieldPath: .owner}
      - {rule: "self.?mode.orValue('a') != 'b' || self.max > 5"}
      properties:
        min: {type: integer}
        max: {type: integer, default: 5}
        git: {type: string, maxLength: 40}
        image: {type: string, maxLength: 40}
        mode: {type: string, enum: [a, b]}
        owner: {type: string, maxLength: 20, x-kubernetes-validations: [{rule: self == oldSelf, message: is immutable}]}
        epoch: {type: integer, x-kubernetes-validations: [{rule: "oldSelf.hasValue() ? self >= oldSelf.value() : self < 100", optionalOldSelf: true}]}
        ratio: {type: number, x-kubernetes-validations: [{rule: "self * 2.0 <= 4.0"}]}
        budget: {x-kubernetes-int-or-string: true, x-kubernetes-validations: [{rule: "type(self) == int ? self > 0 : self.endsWith('%')"}]}
        zones: {type: array, maxItems: 8, x-kubernetes-list-type: set, items: {type: string, maxLength: 10}, x-kubernetes-validations: [{rule: self == oldSelf}]}
        weights: {type: array, maxItems: 8, items: {type: integer}, x-kubernetes-validations: [{rule: "self.isSorted() && self.sum() <= 100"}, {rule: "self.min() > 0"}]}
        labels: {type: object, maxProperties: 4, additionalProperties: {type: string, maxLength: 10}, x-kubernetes-validations: [{rule: "self.all(k, v, k.matches('^[a-z]+$') && v != '')"}]}
        members:
          type: array
          maxItems: 8
          x-kubernetes-list-type: map
          x-kubernetes-list-map-keys: [name]
          x-kubernetes-validations: [{rule: "self.exists_one(m, has(m.leader) && m.leader)", reason: FieldValueDuplicate}]
          items:
            type: object
            required: [name]
            x-kubernetes-validations: [{rule: "self.disk >= oldSelf.disk"}, {rule: "self.name.lowerAscii() == self.name"}]
            properties: {name: {type: string, maxLength: 10}, leader: {type: boolean}, disk: {type: integer, default: 1}}
    status:
      type: object
      properties: {seen: {type: integer, x-kubernetes-validations: [{rule: self >= oldSelf}, {rule: self >= 0}]}}
objects:
- spec: {min: 5, git: a, mode: a, owner: me, epoch: 3, ratio: 2, budget: 10%}
  status: {seen: 3}
- spec: {min: 1, max: 9, image: a, zones: [a, b], weights: [1, 99], labels: {a: b}, members: [{name: a, leader: true, disk: 2}, {name: b}]}
---
kind: Libraried
schema:
  type: object
  properties:
    spec:
      type: object
      properties:
        url: {type: string, maxLength: 60, x-kubernetes-validations: [{rule: "isURL(self) && url(self).getScheme() == 'https' && url(self).getPort() != ''"}]}
        ip: {type: string, maxLength: 45, x-kubernetes-validations: [{rule: "ip(self).family() == 4 && !ip(self).isLoopback()"}]}
        cidr: {type: string, maxLength: 45, x-kubernetes-validations: [{rule: "isCIDR(self) && cidr(self).containsIP('192.0.2.1') && cidr(self) == cidr(self).masked()"}]}
        memory: {type: string, maxLength: 20, x-kubernetes-validations: [{rule: "isQuantity(self) && quantity(self).isLessThan(quantity('2Gi'))"}]}
        version: {type: string, maxLength: 20, x-kubernetes-validations: [{rule: "isSemver(self) && semver(self).major() >= 1"}, {rule: "!semver(self).isLessThan(semver(oldSelf))"}]}
        label: {type: string, maxLength: 70, x-kubernetes-validations: [{rule: "!format.dns1123Label().validate(self).hasValue()"}]}
        path: {type: string, maxLength: 30, x-kubernetes-validations: [{rule: "self.split('/').size() <= 3 && self.trim() == self && self.indexOf('..') < 0"}]}
        digits: {type: string, maxLength: 20, x-kubernetes-validations: [{rule: "self.findAll('[0-9]+').size() == 2 && int(self.find('[0-9]+')) < 50"}]}
        timeout: {type: string, format: duration, x-kubernetes-validations: [{rule: "self <= duration('2h')"}]}
        until: {type: string, format: date-time, x-kubernetes-validations: [{rule: "self > timestamp('2020-01-01T00:00:00Z')"}]}
        verbs: {type: array, maxItems: 4, items: {type: string, maxLength: 8}, x-kubernetes-validations: [{rule: "sets.contains(['get', 'list', 'a'], self)"}, {rule: "self.all(v, self.filter(w, w == v).size() == 1)"}]}
        escaped:
          type: object
          properties: {namespace: {type: string, maxLength: 9}, a-b: {type: integer}, c_d: {type: integer}}
          x-kubernetes-validations: [{rule: "self.__namespace__ != '' && self.a__dash__b + self.c_d < 10"}]
objects:
- spec: {url: "https://a.invalid:8443/b", ip: 192.0.2.1, cidr: 192.0.2.0/24, memory: 1.5Gi, version: 1.2.3, label: a-b}
- spec: {path: a/b/c, digits: 12a34, timeout: 90m, until: "2024-01-02T03:04:05Z", verbs: [get, list], escaped: {namespace: a, a-b: 4, c_d: 5}}
