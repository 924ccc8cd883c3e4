openapi: 3.1.0
info:
  title: Cordon
  version: "1"
  description: >-
    The API of `cordon serve`; service.md explains it. Every reply has an X-Request-Id header. `x-scope` is the scope
    that a token needs.
servers:
  - url: http://127.0.0.1:8750
security:
  - bearer: []

paths:
  /healthz:
    get:
      summary: Whether the service takes work
      security: []
      responses:
        "200": {description: It does, content: {application/json: {schema: {type: object}}}}
        default: {$ref: "#/components/responses/Error"}
  /metrics:
    get:
      summary: The tenant's metrics, or for the admin those of all tenants
      x-scope: all
      responses:
        "200": {description: Prometheus text, content: {text/plain: {schema: {type: string}}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/workers:
    get:
      summary: The tenant's workers, or for the admin all
      x-scope: deploy
      responses:
        "200":
          description: The workers
          content:
            application/json:
              schema:
                type: object
                required: [workers]
                properties: {workers: {type: array, items: {$ref: "#/components/schemas/Worker"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/overview:
    get:
      summary: What the console shows, of the tenant or for the admin of all. console.md explains it
      x-scope: all
      parameters: [{$ref: "#/components/parameters/Tenant"}]
      responses:
        "200":
          description: Its members follow the page, and may change with it
          content:
            application/json:
              schema: {type: object, required: [tenants, functions, seconds, verdicts, refusals]}
        default: {$ref: "#/components/responses/Error"}
  /console:
    get:
      summary: The console's page, which holds no data and asks for a token
      security: []
      responses:
        "200": {description: The page, content: {text/html: {}}}
        default: {$ref: "#/components/responses/Error"}
  /console/{file}:
    parameters: [{name: file, in: path, required: true, schema: {type: string}}]
    get:
      summary: A file of that page
      security: []
      responses:
        "200": {description: The file, content: {text/javascript: {}, text/css: {}, image/svg+xml: {}}}
        default: {$ref: "#/components/responses/Error"}

  /v1/runs:
    post:
      summary: Compile a program once, and run it in a new process for each input
      x-scope: run
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/RunRequest"}}}}
      responses:
        "200":
          description: A result for each input, whatever its verdict
          content:
            application/json:
              schema:
                type: object
                required: [runs, request_id]
                properties:
                  runs: {type: array, items: {$ref: "#/components/schemas/Run"}}
                  request_id: {type: string}
        default: {$ref: "#/components/responses/Error"}

  /v1/files:
    post:
      summary: Upload a jar or a warm-up payload. It is kept for ten minutes, and for as long as a version uses it
      x-scope: deploy
      parameters: [{$ref: "#/components/parameters/Tenant"}]
      requestBody: {required: true, content: {application/octet-stream: {}}}
      responses:
        "201":
          description: It is stored
          content:
            application/json:
              schema: {type: object, required: [sha256], properties: {sha256: {$ref: "#/components/schemas/Digest"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/functions:
    get:
      summary: List the tenant's functions
      x-scope: deploy
      responses:
        "200":
          description: The functions
          content:
            application/json:
              schema:
                type: object
                required: [functions]
                properties: {functions: {type: array, items: {$ref: "#/components/schemas/Function"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/functions/{name}:
    parameters: [{$ref: "#/components/parameters/Name"}]
    get:
      summary: Show a function
      x-scope: deploy
      responses:
        "200": {$ref: "#/components/responses/Function"}
        default: {$ref: "#/components/responses/Error"}
    put:
      summary: Deploy a new version
      x-scope: deploy
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Settings", required: [handler, class_path]}}}
      responses: &deployed
        "200": {$ref: "#/components/responses/Function"}
        "422":
          description: The handler could not be initialized, warmed or imaged. The old version goes on serving
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Error"
                properties: {report: {$ref: "#/components/schemas/Report"}, output: {type: string}}
        default: {$ref: "#/components/responses/Error"}
    patch:
      summary: Deploy the current version with changes. Objects are merged, and lists are replaced
      x-scope: deploy
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Settings"}}}}
      responses: *deployed
    delete:
      summary: Undeploy a function. Calls in progress finish
      x-scope: deploy
      responses: &removed
        "204": {description: It is gone}
        default: {$ref: "#/components/responses/Error"}
  /v1/functions/{name}/rollback:
    parameters: [{$ref: "#/components/parameters/Name"}]
    post:
      summary: Swap the current version and the previous one
      x-scope: deploy
      responses: *deployed
  /v1/functions/{name}/invoke:
    parameters: [{$ref: "#/components/parameters/Name"}]
    post:
      summary: Call a function, with up to 6 MiB each way
      x-scope: invoke
      parameters: [{$ref: "#/components/parameters/InvocationType"}]
      requestBody: {content: {application/json: {}, application/octet-stream: {}}}
      responses:
        "200":
          description: What the handler returned
          headers: {X-Served-By: {description: "The node that ran it, if that is another", schema: {type: string}}}
          content: {application/json: {}, application/octet-stream: {}}
        "202": {description: The event is stored}
        "204": {description: A dry run}
        "500":
          description: The service could not make the call, or stopped it
          content: {application/json: {schema: {$ref: "#/components/schemas/Report"}}}
        "502":
          description: The guest failed
          content: {application/json: {schema: {$ref: "#/components/schemas/Report"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/functions/{name}/events:
    parameters: [{$ref: "#/components/parameters/Name"}]
    post:
      summary: Call a function asynchronously, with up to 256 KiB
      x-scope: invoke
      requestBody: {content: {application/json: {}, application/octet-stream: {}}}
      responses:
        "202": {description: "It is stored, and runs at least once"}
        default: {$ref: "#/components/responses/Error"}
  /v1/functions/{name}/logs:
    parameters: [{$ref: "#/components/parameters/Name"}]
    get:
      summary: The latest calls and deploys, the oldest first
      x-scope: deploy
      parameters:
        - {name: request, in: query, description: Only the one with this request id, schema: {type: string}}
        - $ref: "#/components/parameters/Tenant"
      responses:
        "200":
          description: The entries
          content:
            application/json:
              schema:
                type: object
                required: [calls]
                properties: {calls: {type: array, items: {$ref: "#/components/schemas/LoggedCall"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/functions/{name}/dump:
    parameters: [{$ref: "#/components/parameters/Name"}]
    post:
      summary: The heap of one of the function's workers, between two calls
      x-scope: deploy
      responses:
        "200":
          description: HPROF
          headers:
            X-Heap-Summary: {description: JSON with memory_bytes and largest_classes, schema: {type: string}}
          content: {application/octet-stream: {}}
        default: {$ref: "#/components/responses/Error"}

  /2015-03-31/functions/{name}/invocations:
    parameters:
      - {name: name, in: path, required: true, description: A name or an ARN, schema: {type: string}}
    post:
      summary: AWS Lambda's Invoke
      x-scope: invoke
      security: [{sessionToken: []}, {bearer: []}]
      parameters:
        - {name: Qualifier, in: query, description: $LATEST or the current version, schema: {type: string}}
        - {$ref: "#/components/parameters/InvocationType"}
        - {name: X-Amz-Log-Type, in: header, schema: {enum: [None, Tail]}}
      requestBody: {content: {application/json: {}}}
      responses:
        "200":
          description: What the handler returned; or, with X-Amz-Function-Error, errorMessage, errorType and stackTrace
          headers:
            X-Amz-Function-Error: {schema: {const: Unhandled}}
            X-Amz-Executed-Version: {schema: {type: string}}
            X-Amz-Log-Result: {description: The last 4 KiB of output in base64, schema: {type: string}}
          content: {application/json: {}}
        "202": {description: The event is stored}
        "204": {description: A dry run}
        default:
          description: A refusal, whose kind is in X-Amzn-ErrorType
          content:
            application/json: {schema: {type: object, required: [message], properties: {message: {type: string}}}}

  /v1/dead-letters:
    get:
      summary: A page of the asynchronous calls that were given up
      x-scope: deploy
      parameters: [{$ref: "#/components/parameters/Tenant"}, {$ref: "#/components/parameters/After"}]
      responses: &events
        "200":
          description: The oldest first
          content:
            application/json:
              schema:
                type: object
                required: [events, next]
                properties:
                  events: {type: array, items: {$ref: "#/components/schemas/Event"}}
                  next: {type: [integer, "null"], description: The `after` of the next page}
        default: {$ref: "#/components/responses/Error"}
  /v1/dead-letters/{id}:
    parameters: [{$ref: "#/components/parameters/Id"}, {$ref: "#/components/parameters/Tenant"}]
    delete:
      summary: Remove a dead letter
      x-scope: deploy
      responses: *removed
  /v1/dead-letters/{id}/retry:
    parameters: [{$ref: "#/components/parameters/Id"}, {$ref: "#/components/parameters/Tenant"}]
    post:
      summary: Make a dead letter an asynchronous call again, with all its attempts
      x-scope: deploy
      responses: *removed

  /v1/export:
    get:
      summary: The records of all tenants and functions, with the values of variables. For `cordon export`
      x-scope: admin
      responses:
        "200": {description: The records, content: {application/json: {schema: {type: object, required: [tenants]}}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/export/files/{id}:
    parameters: [{$ref: "#/components/parameters/Id"}, {$ref: "#/components/parameters/Tenant"}]
    get:
      summary: A stored file, by its digest
      x-scope: admin
      responses:
        "200": {description: Its bytes, content: {application/octet-stream: {}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/export/events:
    get:
      summary: A page of the asynchronous calls that wait or run
      x-scope: admin
      parameters: [{$ref: "#/components/parameters/Tenant"}, {$ref: "#/components/parameters/After"}]
      responses: *events
  /v1/import:
    post:
      summary: Add one entry of an export. For `cordon import`, which sends files to /v1/files
      x-scope: admin
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [kind, tenant, record]
              properties:
                kind: {enum: [tenant, function, event, dead_letter]}
                tenant: {type: string}
                name: {type: string}
                record: {type: object}
      responses:
        "204": {description: "It is stored, or was there already"}
        default: {$ref: "#/components/responses/Error"}

  /v1/tenants:
    get:
      summary: List the tenants
      x-scope: admin
      responses:
        "200":
          description: The tenants
          content:
            application/json:
              schema:
                type: object
                required: [tenants]
                properties: {tenants: {type: array, items: {$ref: "#/components/schemas/Tenant"}}}
        default: {$ref: "#/components/responses/Error"}
    post:
      summary: Add a tenant. The reply has its first token
      x-scope: admin
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/TenantSettings", required: [name], properties: {name: {type: string}}}
      responses:
        "201": {$ref: "#/components/responses/Tenant"}
        default: {$ref: "#/components/responses/Error"}
  /v1/tenants/{name}:
    parameters: [{$ref: "#/components/parameters/Name"}]
    get:
      summary: Show a tenant, with what it has used since the service started
      x-scope: all
      responses: &tenant
        "200": {$ref: "#/components/responses/Tenant"}
        default: {$ref: "#/components/responses/Error"}
    patch:
      summary: Replace the settings that are given. Null restores a default
      x-scope: admin
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/TenantSettings"}}}
      responses: *tenant
    delete:
      summary: Remove a tenant with all that it has, and stop its work
      x-scope: admin
      responses: *removed
  /v1/tenants/{name}/tokens:
    parameters: [{$ref: "#/components/parameters/Name"}]
    get:
      summary: List the tokens, without their secrets
      x-scope: all
      responses:
        "200":
          description: The tokens
          content:
            application/json:
              schema:
                type: object
                required: [tokens]
                properties: {tokens: {type: array, items: {$ref: "#/components/schemas/Token"}}}
        default: {$ref: "#/components/responses/Error"}
    post:
      summary: Add a token
      x-scope: all
      requestBody:
        content: {application/json: {schema: {type: object, properties: {scope: {$ref: "#/components/schemas/Scope"}}}}}
      responses: &token
        "201":
          description: The token, with its secret, which is never shown again
          content: {application/json: {schema: {$ref: "#/components/schemas/Token", required: [token]}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/tenants/{name}/tokens/{id}:
    parameters: [{$ref: "#/components/parameters/Name"}, {$ref: "#/components/parameters/Id"}]
    delete:
      summary: Revoke a token
      x-scope: all
      responses: *removed
  /v1/tenants/{name}/tokens/{id}/rotate:
    parameters: [{$ref: "#/components/parameters/Name"}, {$ref: "#/components/parameters/Id"}]
    post:
      summary: Replace a token with a new one of the same scope
      x-scope: all
      responses: *token

  /submissions:
    post:
      summary: Judge0. Submit a program
      x-scope: run
      security: &judge [{authToken: []}, {bearer: []}]
      parameters:
        - {name: wait, in: query, description: Reply when it has finished, schema: {type: boolean}}
        - {$ref: "#/components/parameters/Base64"}
        - {$ref: "#/components/parameters/Fields"}
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Submission"}}}}
      responses:
        "201": {$ref: "#/components/responses/Submission"}
        "422":
          description: Complaints, by field
          content:
            application/json: {schema: {type: object, additionalProperties: {type: array, items: {type: string}}}}
        default: {$ref: "#/components/responses/Error"}
  /submissions/batch:
    post:
      summary: Judge0. Submit up to 100. Those with the same source and settings are compiled once
      x-scope: run
      security: *judge
      parameters: [{$ref: "#/components/parameters/Base64"}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [submissions]
              properties: {submissions: {type: array, items: {$ref: "#/components/schemas/Submission"}}}
      responses:
        "201":
          description: For each its token, or complaints by field
          content: {application/json: {schema: {type: array, items: {type: object}}}}
        default: {$ref: "#/components/responses/Error"}
    get:
      summary: Judge0. Show up to 100
      x-scope: run
      security: *judge
      parameters:
        - {name: tokens, in: query, required: true, description: Joined by commas, schema: {type: string}}
        - {$ref: "#/components/parameters/Base64"}
        - {$ref: "#/components/parameters/Fields"}
      responses:
        "200":
          description: For each token its submission, or null
          content:
            application/json:
              schema:
                type: object
                required: [submissions]
                properties:
                  submissions:
                    type: array
                    items: {oneOf: [{$ref: "#/components/schemas/Submission"}, {type: "null"}]}
        default: {$ref: "#/components/responses/Error"}
  /submissions/{id}:
    parameters:
      - {$ref: "#/components/parameters/Id"}
      - {$ref: "#/components/parameters/Base64"}
      - {$ref: "#/components/parameters/Fields"}
    get:
      summary: Judge0. Show a submission
      x-scope: run
      security: *judge
      responses: &submission
        "200": {$ref: "#/components/responses/Submission"}
        default: {$ref: "#/components/responses/Error"}
    delete:
      summary: Judge0. Delete a submission that has finished
      x-scope: run
      security: *judge
      responses: *submission
  /languages:
    get:
      summary: Judge0. The languages, of which Java is the only one
      x-scope: run
      security: *judge
      responses: &numbered
        "200":
          description: The list
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Numbered"}}}}
        default: {$ref: "#/components/responses/Error"}
  /languages/{id}:
    parameters: [{$ref: "#/components/parameters/Id"}]
    get:
      summary: Judge0. Language 62
      x-scope: run
      security: *judge
      responses:
        "200": {description: Java, content: {application/json: {schema: {$ref: "#/components/schemas/Numbered"}}}}
        default: {$ref: "#/components/responses/Error"}
  /statuses:
    get:
      summary: Judge0. The statuses
      x-scope: run
      security: *judge
      responses: *numbered

components:
  securitySchemes:
    bearer: {type: http, scheme: bearer}
    sessionToken: {type: apiKey, in: header, name: X-Amz-Security-Token}
    authToken: {type: apiKey, in: header, name: X-Auth-Token}

  parameters:
    Name: {name: name, in: path, required: true, schema: {type: string, pattern: "^[A-Za-z0-9_][A-Za-z0-9_-]{0,63}$"}}
    Tenant: {name: tenant, in: query, description: "With the admin token, any tenant", schema: {type: string}}
    Id: {name: id, in: path, required: true, schema: {type: string}}
    After: {name: after, in: query, description: The id after which the page begins, schema: {type: integer}}
    InvocationType: {name: X-Amz-Invocation-Type, in: header, schema: {enum: [RequestResponse, Event, DryRun]}}
    Base64: {name: base64_encoded, in: query, description: Texts travel as base64, schema: {type: boolean}}
    Fields: {name: fields, in: query, description: "Joined by commas, or *", schema: {type: string}}

  responses:
    Error:
      description: >-
        400 malformed, 401 no valid token, 403 above the scope or the ceiling, 404, 405, 409 in conflict, 413 too
        large, 429 overloaded, 500, 503 stopping or cut off from NATS, 507 out of storage. 429 and 503 have
        Retry-After.
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
    Function: {description: The function, content: {application/json: {schema: {$ref: "#/components/schemas/Function"}}}}
    Tenant: {description: The tenant, content: {application/json: {schema: {$ref: "#/components/schemas/Tenant"}}}}
    Submission:
      description: The submission
      content: {application/json: {schema: {$ref: "#/components/schemas/Submission"}}}

  schemas:
    Error:
      type: object
      required: [error, request_id]
      properties: {error: {type: string}, request_id: {type: string}}
    Digest: {type: string, pattern: "^[0-9a-f]{64}$"}
    Amount: {type: [string, number, "null"], examples: [256m, 8, none]}
    Scope: {enum: [all, invoke, run, deploy]}
    Policy: {type: object, description: As in policy.md. Replies leave out the values of variables}
    Options: {type: array, items: {type: string}, description: "-D, -X and -ea words"}
    Event:
      type: object
      required: [id, request_id, function, payload_base64, accepted, attempts]
      properties:
        id: {type: integer}
        request_id: {type: string}
        function: {type: string}
        payload_base64: {type: string}
        as_lambda: {type: boolean, description: It came by Lambda's route}
        accepted: {type: string, format: date-time}
        attempts: {type: integer, description: That have failed}
        report: {type: object, required: [status, message], description: Of the last of them}
    Report:
      type: object
      description: As in running.md. A limit adds the keys of diagnostics.md
      required: [status, exit_code, message, cpu_ms, wall_ms, peak_memory_bytes, denied]
      properties:
        status:
          enum: [ok, exit, exception, rejected, compile_error, memory_limit, cpu_limit, wall_limit, output_limit,
                 disk_limit, internal_error, violation, crash]
        exit_code: {type: integer}
        message: {type: string}
        exception: {type: object, properties: {class: {type: string}, message: {type: [string, "null"]}}}
        cpu_ms: {type: number}
        wall_ms: {type: number}
        peak_memory_bytes: {type: integer}
        denied:
          type: array
          items:
            type: object
            properties: {capability: {type: string}, target: {type: string}, count: {type: integer}}
    RunRequest:
      type: object
      additionalProperties: false
      properties:
        files: {type: object, additionalProperties: {type: string}}
        files_base64: {type: object, additionalProperties: {type: string}}
        main: {type: string, description: "A class, or one of the files"}
        args: {type: array, items: {type: string}}
        inputs: {type: array, items: {type: string}}
        inputs_base64: {type: array, items: {type: string}, description: They run after inputs}
        options: {$ref: "#/components/schemas/Options"}
        policy: {$ref: "#/components/schemas/Policy"}
    Run:
      $ref: "#/components/schemas/Report"
      properties:
        stdout: {type: string}
        stderr: {type: string}
        stdout_base64: {type: string, description: In the place of stdout if that is not UTF-8}
        stderr_base64: {type: string}
        truncated: {const: true, description: It printed more than the service keeps for one request}
    Settings:
      type: object
      properties:
        handler: {type: string, description: "CLASS or CLASS::METHOD"}
        class_path: {type: array, items: {$ref: "#/components/schemas/Digest"}}
        isolation: {enum: [reset, process, reuse], default: reset}
        image: {type: boolean, default: true}
        warmup: {type: array, items: {$ref: "#/components/schemas/Digest"}}
        options: {$ref: "#/components/schemas/Options"}
        policy: {$ref: "#/components/schemas/Policy"}
    Function:
      $ref: "#/components/schemas/Settings"
      required: [name, version, created, handler, class_path, isolation, image, policy, calls, failures]
      properties:
        name: {type: string}
        version: {type: integer}
        previous_version: {type: integer}
        created: {type: string, format: date-time}
        calls: {type: integer}
        failures: {type: integer}
    LoggedCall:
      type: object
      required: [time, request_id, kind, version, output, report]
      properties:
        time: {type: string, format: date-time}
        request_id: {type: string}
        kind: {enum: [call, deploy]}
        version: {type: integer}
        output: {type: string}
        report: {$ref: "#/components/schemas/Report"}
    Worker:
      type: object
      required: [tenant, function, state, pid, memory_bytes, charged_bytes, age_ms]
      properties:
        tenant: {type: string}
        function: {type: [string, "null"]}
        state: {enum: [starting, idle, busy, resetting, ending, deploying, compiling, running]}
        pid: {type: integer}
        memory_bytes: {type: integer}
        charged_bytes: {type: integer}
        age_ms: {type: integer}
    TenantSettings:
      type: object
      properties:
        policy: {$ref: "#/components/schemas/Policy"}
        memory: {$ref: "#/components/schemas/Amount"}
        concurrency: {$ref: "#/components/schemas/Amount"}
        queue: {$ref: "#/components/schemas/Amount"}
        storage: {$ref: "#/components/schemas/Amount"}
    Tenant:
      type: object
      required: [name, quotas, used, policy]
      properties:
        name: {type: string}
        quotas: {type: object, additionalProperties: {type: [integer, "null"]}}
        used: {type: object, additionalProperties: {type: integer}}
        policy: {$ref: "#/components/schemas/Policy"}
        token: {type: string}
    Token:
      type: object
      required: [id, scope, created]
      properties:
        id: {type: string}
        scope: {$ref: "#/components/schemas/Scope"}
        created: {type: string, format: date-time}
        token: {type: string}
    Numbered:
      type: object
      required: [id]
      properties: {id: {type: integer}, name: {type: string}, description: {type: string}}
    Submission:
      type: object
      properties:
        language_id: {type: [integer, string]}
        source_code: {type: string}
        stdin: {type: [string, "null"]}
        expected_output: {type: [string, "null"]}
        command_line_arguments: {type: [string, "null"]}
        redirect_stderr_to_stdout: {type: boolean}
        cpu_time_limit: {type: [number, string], default: 5}
        wall_time_limit: {type: [number, string], default: 10}
        memory_limit: {type: [number, string], default: 128000}
        max_file_size: {type: [number, string], default: 1024}
        max_processes_and_or_threads: {type: [number, string], default: 60}
        token: {type: string, readOnly: true}
        status: {$ref: "#/components/schemas/Numbered", readOnly: true}
        stdout: {type: [string, "null"], readOnly: true}
        stderr: {type: [string, "null"], readOnly: true}
        compile_output: {type: [string, "null"], readOnly: true}
        message: {type: [string, "null"], readOnly: true}
        exit_code: {type: [integer, "null"], readOnly: true}
        time: {type: [string, "null"], readOnly: true}
        wall_time: {type: [string, "null"], readOnly: true}
        memory: {type: [integer, "null"], readOnly: true}
