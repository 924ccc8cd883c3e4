#include "supervisor/cli/arguments.h"

#include "policy/settings.h"
#include "shared/path.h"
#include "supervisor/cli/argfile.h"
#include "supervisor/cli/input.h"
#include "supervisor/images/image.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct {
    char **words; /* The command line's, not yet taken. */
    int count;
    StringList expanded; /* Those of every argfile so far, which come first. */
    size_t expanded_taken;
    const char *working_directory;
    RunArguments *out;
    Problem *problem;
} Parser;

/* Options whose value is kept as it is. */
static const struct {
    const char *flag;
    size_t offset;
} text_options[] = {
    {"-cp", offsetof(RunArguments, class_path)},          {"-classpath", offsetof(RunArguments, class_path)},
    {"--class-path", offsetof(RunArguments, class_path)}, {"--policy", offsetof(RunArguments, policy_file)},
    {"--ceiling", offsetof(RunArguments, ceiling_file)},  {"--report", offsetof(RunArguments, report_file)},
    {"--profile", offsetof(RunArguments, profile_file)},  {"--image", offsetof(RunArguments, image_file)},
};

/* Scripts pass these to `java`, and what they ask for is so already or does not apply. A final '*' is any text. */
static const char *const needless_options[] = {"-server", "-client", "-Xmixed", "-Xshare:*", "-Xbatch", "-Xrs"};

/* These would open the JDK to the guest or turn the verifier off. The run goes on without them. */
static const char *const ignored_options[] = {"--add-opens*",
                                              "--add-exports*",
                                              "--enable-native-access*",
                                              "--add-modules*",
                                              "--sun-misc-unsafe-memory-access*",
                                              "-noverify",
                                              "-Xverify:*",
                                              "-XX:*"};

static bool is_among(const char *word, const char *const *patterns, size_t count)
{
    for (size_t index = 0; index < count; index++) {
        size_t length = strcspn(patterns[index], "*");
        if (strncmp(word, patterns[index], length) == 0 && (patterns[index][length] || !word[length]))
            return true;
    }
    return false;
}

static const char *next_raw_word(Parser *parser)
{
    if (parser->expanded_taken < parser->expanded.count)
        return parser->expanded.items[parser->expanded_taken++];
    if (parser->count == 0)
        return NULL;
    parser->count--;
    return *parser->words++;
}

/* Sets `*word` to NULL at the end. As in `java`, an argfile cannot name another, and @@ is a plain @. */
static Status next_word(Parser *parser, const char **word)
{
    for (;;) {
        bool from_file = parser->expanded_taken < parser->expanded.count;
        *word = next_raw_word(parser);
        if (!*word || from_file || (*word)[0] != '@' || (*word)[1] == '\0' || *++*word == '@')
            return STATUS_OK;
        Buffer text = {0};
        Status status = input_read(*word, &text, parser->problem);
        buffer_append_string(&text, "");
        if (status == STATUS_OK)
            argfile_split((char *)text.bytes, &parser->expanded);
        buffer_free(&text);
        TRY(status);
    }
}

/* Returns STATUS_NOT_FOUND if `word` is not `flag`. A long flag's value may follow an equals sign. */
static Status take_value(Parser *parser, const char *word, const char *flag, const char **value)
{
    const char *rest = text_after(word, flag);
    if (rest && *rest == '=' && flag[1] == '-') {
        *value = rest + 1;
        return STATUS_OK;
    }
    if (!rest || *rest)
        return STATUS_NOT_FOUND;
    TRY(next_word(parser, value));
    return *value ? STATUS_OK : FAIL(parser->problem, STATUS_MALFORMED, "%s needs a value", flag);
}

/* Each of these returns STATUS_NOT_FOUND for a word that is not its own. */

static Status parse_text_option(Parser *parser, const char *word)
{
    for (size_t index = 0; index < COUNT_OF(text_options); index++) {
        const char *value;
        Status status = take_value(parser, word, text_options[index].flag, &value);
        if (status == STATUS_OK)
            text_replace((char **)((char *)parser->out + text_options[index].offset), text_copy(value));
        if (status != STATUS_NOT_FOUND)
            return status;
    }
    return STATUS_NOT_FOUND;
}

static Status parse_warm_up(Parser *parser, const char *word)
{
    const char *value;
    TRY(take_value(parser, word, "--warmup", &value));
    string_list_add(&parser->out->warm_ups, value);
    return STATUS_OK;
}

static Status parse_policy_flag(Parser *parser, const char *word)
{
    for (const Setting *setting = policy_settings; setting->key; setting++) {
        const char *value;
        Status status = take_value(parser, word, setting->flag, &value);
        if (status == STATUS_OK &&
            setting_apply(setting, &parser->out->flags, value, parser->working_directory, parser->problem) != STATUS_OK)
            return FAIL(parser->problem, STATUS_MALFORMED, "%s: %s", setting->flag, parser->problem->text);
        if (status != STATUS_NOT_FOUND)
            return status;
    }
    return STATUS_NOT_FOUND;
}

static Status parse_assertions(Job *job, const char *word)
{
    static const struct {
        const char *flag;
        bool enable;
        bool system;
    } flags[] = {
        {"-ea", true, false},  {"-enableassertions", true, false},
        {"-da", false, false}, {"-disableassertions", false, false},
        {"-esa", true, true},  {"-enablesystemassertions", true, true},
        {"-dsa", false, true}, {"-disablesystemassertions", false, true},
    };
    for (size_t index = 0; index < COUNT_OF(flags); index++) {
        const char *rest = text_after(word, flags[index].flag);
        if (!rest || (*rest && (*rest != ':' || flags[index].system)))
            continue;
        if (flags[index].system)
            job->system_assertions = flags[index].enable;
        else
            string_list_adopt(&job->assertions,
                              text_format("%c%s", flags[index].enable ? '+' : '-', rest + (*rest == ':')));
        return STATUS_OK;
    }
    return STATUS_NOT_FOUND;
}

Status run_arguments_apply_to_vm(Job *job, const char *word, Problem *problem)
{
    const char *property = text_after(word, "-D");
    Status status = property ? STATUS_OK : parse_assertions(job, word);
    if (property && (*property == '\0' || *property == '='))
        return FAIL(problem, STATUS_MALFORMED, "%s: a property needs a name", word);
    if (property)
        string_list_adopt(&job->properties, text_format("%s%s", property, strchr(property, '=') ? "" : "="));
    if (status == STATUS_NOT_FOUND)
        status = vm_options_parse(&job->options, word, problem);
    if (status == STATUS_OK)
        string_list_add(&job->vm_arguments, word);
    return status;
}

static Status parse_vm_argument(Parser *parser, const char *word)
{
    return run_arguments_apply_to_vm(&parser->out->job, word, parser->problem);
}

static Status parse_ignored(Parser *parser, const char *word)
{
    if (is_among(word, needless_options, COUNT_OF(needless_options)))
        return STATUS_OK;
    if (!is_among(word, ignored_options, COUNT_OF(ignored_options)))
        return STATUS_NOT_FOUND;
    fprintf(stderr, "cordon: warning: ignoring the option %s\n", word);
    const char *value;
    return word[1] == '-' && !strchr(word, '=') ? take_value(parser, word, word, &value) : STATUS_OK;
}

static Status refuse_option(Parser *parser, const char *word)
{
    char name[64];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(word, "="), word);
    const char *nearest = text_options[0].flag;
    for (size_t index = 0; index < COUNT_OF(text_options); index++)
        if (text_distance(name, text_options[index].flag) < text_distance(name, nearest))
            nearest = text_options[index].flag;
    for (const Setting *setting = policy_settings; setting->key; setting++)
        if (text_distance(name, setting->flag) < text_distance(name, nearest))
            nearest = setting->flag;
    if (text_distance(name, nearest) <= strlen(name) / 3)
        return FAIL(parser->problem, STATUS_MALFORMED, "unknown option %s; did you mean %s?", name, nearest);
    return FAIL(parser->problem, STATUS_MALFORMED, "unknown option %s; 'cordon run --help' lists them", name);
}

static Status parse_option(Parser *parser, const char *word)
{
    static Status (*const kinds[])(Parser *, const char *) = {parse_text_option, parse_warm_up, parse_policy_flag,
                                                              parse_vm_argument, parse_ignored};
    for (size_t index = 0; index < COUNT_OF(kinds); index++) {
        Status status = kinds[index](parser, word);
        if (status != STATUS_NOT_FOUND)
            return status;
    }
    return refuse_option(parser, word);
}

/* The first word that is no option is the program, and all that follow are its arguments. */
static Status parse_program(Parser *parser, const char *main, bool is_jar)
{
    Job *job = &parser->out->job;
    if (!main)
        return FAIL(parser->problem, STATUS_MALFORMED, "%s",
                    is_jar ? "-jar needs a file" : "nothing to run: name a class, FILE.class, FILE.java or -jar FILE");
    text_replace(&job->main, text_copy(main));
    job->form = is_jar ? LAUNCH_JAR : text_ends_with(main, ".class") ? LAUNCH_CLASS_FILE : LAUNCH_CLASS;
    parser->out->is_source = !is_jar && text_ends_with(main, ".java");
    for (const char *argument; (argument = next_raw_word(parser));)
        string_list_add(&job->arguments, argument);
    return STATUS_OK;
}

static bool names_file(const char *main)
{
    return text_ends_with(main, ".class") || text_ends_with(main, ".java");
}

static char *absolute_class_path(const char *class_path, const char *working_directory)
{
    Buffer joined = {0};
    char *copy = text_copy(class_path);
    for (char *rest = copy, *entry; (entry = strsep(&rest, ":"));) {
        /* An empty entry grants less than the folder's name would. */
        char *absolute = *entry ? path_absolute(working_directory, entry) : text_copy("");
        buffer_append(&joined, absolute, strlen(absolute));
        buffer_append(&joined, rest ? ":" : "", 1);
        free(absolute);
    }
    free(copy);
    return (char *)joined.bytes;
}

/* The words are MAIN, "-jar" FILE, or "-cp" PATH MAIN. */
StringList run_arguments_launch(const RunArguments *arguments, const char *working_directory)
{
    const Job *job = &arguments->job;
    StringList words = {0};
    if (job->form == LAUNCH_JAR) {
        string_list_add(&words, "-jar");
    } else if (arguments->class_path) {
        string_list_add(&words, "-cp");
        string_list_adopt(&words, absolute_class_path(arguments->class_path, working_directory));
    }
    bool is_file = job->form == LAUNCH_JAR || names_file(job->main);
    string_list_adopt(&words, is_file ? path_absolute(working_directory, job->main) : text_copy(job->main));
    return words;
}

/* With --image the program need not be named. `word`, which may be NULL, is then its first argument. */
static Status parse_program_of_image(Parser *parser, const char *word, bool is_argument)
{
    RunArguments *out = parser->out;
    if (word && !is_argument && (out->class_path || names_file(word)))
        return parse_program(parser, word, false);
    StringList launch = {0};
    Status status = image_read_launch(out->image_file, &launch, parser->problem);
    if (status != STATUS_OK) {
        status = FAIL(parser->problem, status, "cannot use the image %s: %s", out->image_file, parser->problem->text);
    } else if (!launch.count) {
        status = parse_program(parser, word, false);
    } else {
        const char *main = launch.items[launch.count - 1];
        if (word && (is_argument || !text_equal(word, main)))
            string_list_add(&out->job.arguments, word);
        if (launch.count == 3 && !out->class_path)
            out->class_path = text_copy(launch.items[1]);
        status = parse_program(parser, main, launch.count == 2);
    }
    string_list_free(&launch);
    return status;
}

static Status parse(Parser *parser)
{
    for (bool is_jar = false;;) {
        const char *word;
        TRY(next_word(parser, &word));
        bool has_image = parser->out->image_file && !is_jar;
        if (!word || word[0] != '-')
            return has_image ? parse_program_of_image(parser, word, false) : parse_program(parser, word, is_jar);
        if (has_image && text_equal(word, "--"))
            return parse_program_of_image(parser, next_raw_word(parser), true);
        if (text_equal(word, "-version") || text_equal(word, "--version")) {
            parser->out->job.form = LAUNCH_VERSION;
            return STATUS_OK;
        }
        if (is_among(word, (const char *[]){"--help", "-help", "-h", "-?"}, 4)) {
            parser->out->wants_help = true;
            return STATUS_OK;
        }
        if (text_equal(word, "-jar"))
            is_jar = true;
        else
            TRY(parse_option(parser, word));
    }
}

Status run_arguments_parse(int count, char **words, const char *working_directory, RunArguments *out, Problem *problem)
{
    *out = (RunArguments){.job = job_default(), .flags = policy_unset()};
    Parser parser = {
        .words = words, .count = count, .working_directory = working_directory, .out = out, .problem = problem};
    Status status = parse(&parser);
    /* A bad value leaves it clear where the next option starts. Nothing after the program is ever taken for one. */
    Problem later;
    parser.problem = &later;
    for (Status rest = status;
         rest != STATUS_OK && (parser.count > 0 || parser.expanded_taken < parser.expanded.count);)
        rest = parse(&parser);
    string_list_free(&parser.expanded);
    return status;
}

void run_arguments_free(RunArguments *arguments)
{
    job_free(&arguments->job);
    policy_free(&arguments->flags);
    free(arguments->class_path);
    free(arguments->policy_file);
    free(arguments->ceiling_file);
    free(arguments->report_file);
    free(arguments->profile_file);
    free(arguments->image_file);
    string_list_free(&arguments->warm_ups);
}

void run_arguments_print_help(void)
{
    Policy defaults = policy_default();
    puts("usage: cordon run [options] (-jar FILE | [-cp PATH] MAIN | FILE.class | FILE.java) [arguments]\n"
         "\nLimits, with their defaults ('none' lifts one):");
    for (const Setting *setting = policy_settings; setting->key; setting++)
        if (setting->kind == SETTING_LIMIT)
            printf("  %s %s\n", setting->flag, limit_format(setting->unit, setting_limit(setting, &defaults)).text);
    puts("\nGrants, each as often as needed:\n"
         "  --read PATH, --write PATH        a file or tree; write includes read\n"
         "  --connect HOST:PORT              a name, *.name, address or CIDR block\n"
         "  --env NAME[=VALUE]               set a variable, or pass it on\n"
         "  --allow NAME, --deny NAME        a capability, or methods such as java.util.zip.*\n"
         "  --collector NAME                 serial (the default), parallel, parnew, cms or g1\n"
         "  --library PATH[@sha256:DIGEST]   a JNI library, which leaves only the kernel wall\n"
         "\nFiles:\n"
         "  --policy FILE                    limits and grants as JSON; flags override it\n"
         "  --ceiling FILE                   refuse to run with more than this policy grants\n"
         "  --report FILE                    write the verdict and the figures as JSON\n"
         "  --profile FILE                   write where CPU time went, as collapsed stacks or as FILE.svg\n"
         "  --image FILE                     start from what 'cordon image create' wrote; it knows the program\n"
         "\nAs for java:\n"
         "  -cp PATH, -DNAME=VALUE, -ea, -da, -esa, -dsa, -version, @argfile");
    vm_options_print_help();
}
