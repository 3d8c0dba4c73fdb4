/* The GDExtension class RoomlightNative, which exposes roomlight.h to addons/roomlight/in_game/estimator.gd.
 *
 * Arrays are passed and returned as PackedByteArray, and an empty one means NULL. An error is returned as a String. */
#include "gdextension_interface.h"
#include "platform.h"
#include "roomlight.h"

#define GODOT(Type, name) ((GDExtensionInterface##Type)get_proc_address(#name))
#define TYPE(name) GDEXTENSION_VARIANT_TYPE_##name

enum { MAX_ARGUMENT_COUNT = 14, MAX_TEXT_SIZE = 256 };

typedef struct {
  uint64_t opaque[5]; /* 24 bytes, or 40 in a double-precision build of Godot. */
} Variant;

typedef struct {
  double number;
  char text[MAX_TEXT_SIZE];
  const void *data;
  int64_t size; /* In bytes. */
} Argument;

typedef struct {
  const char *name;
  const char *signature; /* A letter for each argument: s for String, b for PackedByteArray, n for a number. */
  const char *(*function)(RlEstimator *, const Argument *, Variant *result);
} Method;

static GDExtensionInterfaceGetProcAddress get_proc_address;
static GDExtensionClassLibraryPtr library;
static void *class_name, *parent_name, *size_name, *resize_name; /* Each is a StringName. */

static void create_name(void **name, const char *text) {
  GODOT(StringNameNewWithLatin1Chars, string_name_new_with_latin1_chars)(name, text, true);
}

static GDExtensionVariantType get_type(const void *variant) { return GODOT(VariantGetType, variant_get_type)(variant); }

static void *get_value(const void *variant) {
  return GODOT(GetVariantGetInternalPtrFunc, variant_get_ptr_internal_getter)(get_type(variant))((void *)variant);
}

static void create_variant(Variant *variant, GDExtensionVariantType type, void *value) {
  GODOT(GetVariantFromTypeConstructor, get_variant_from_type_constructor)(type)(variant, value);
}

static int64_t call_int_method(const void *variant, void **name, const void *argument) {
  Variant result;
  GDExtensionCallError error;
  GODOT(VariantCall, variant_call)((void *)variant, name, &argument, argument != NULL, &result, &error);
  return *(int64_t *)get_value(&result);
}

static void return_text(Variant *result, const char *text) {
  void *string;
  GODOT(StringNewWithUtf8Chars, string_new_with_utf8_chars)(&string, text);
  create_variant(result, TYPE(STRING), &string);
  GODOT(VariantGetPtrDestructor, variant_get_ptr_destructor)(TYPE(STRING))(&string);
}

static const char *return_bytes(Variant *result, const void *data, int64_t size) {
  Variant length;
  GDExtensionCallError error;
  GODOT(VariantConstruct, variant_construct)(TYPE(PACKED_BYTE_ARRAY), result, NULL, 0, &error);
  create_variant(&length, TYPE(INT), &size);
  if (size && call_int_method(result, &resize_name, &length) == 0)
    memcpy(GODOT(PackedByteArrayOperatorIndex, packed_byte_array_operator_index)(get_value(result), 0), data, size);
  return NULL;
}

static bool read_argument(const void *variant, char kind, Argument *argument) {
  GDExtensionVariantType type = get_type(variant);
  if (kind == 'n' && (type == TYPE(INT) || type == TYPE(FLOAT))) {
    argument->number = type == TYPE(INT) ? *(int64_t *)get_value(variant) : *(double *)get_value(variant);
    return true;
  }
  if (kind == 's' && type == TYPE(STRING))
    return GODOT(StringToUtf8Chars, string_to_utf8_chars)(get_value(variant), argument->text, MAX_TEXT_SIZE - 1) <
           MAX_TEXT_SIZE;
  if (kind != 'b' || type != TYPE(PACKED_BYTE_ARRAY)) return false;
  if ((argument->size = call_int_method(variant, &size_name, NULL)))
    argument->data =
        GODOT(PackedByteArrayOperatorIndexConst, packed_byte_array_operator_index_const)(get_value(variant), 0);
  return argument->size <= INT32_MAX;
}

static bool is_empty_or_sized(const Argument *argument, int64_t size) { return !argument->size || argument->size == size; }

static const char *read_frame(const Argument *arguments, RlFrame *frame) {
  const Argument *rgba = arguments, *depth = arguments + 3, *intrinsics = arguments + 6, *pose = arguments + 7,
                 *left = arguments + 8, *right = arguments + 9;
  *frame = (RlFrame){
      .rgba = rgba->data, .width = arguments[1].number, .height = arguments[2].number,
      .depth_mm = depth->data, .depth_width = arguments[4].number, .depth_height = arguments[5].number,
      .pose = pose->data, .left_joints = left->data, .right_joints = right->data,
      .time_s = arguments[10].number, .exposure = arguments[11].number, .cpu_budget = arguments[12].number,
  };
  int64_t joints_size = 3 * RL_JOINT_COUNT * sizeof(float);
  if (rgba->size != 4LL * frame->width * frame->height || intrinsics->size != sizeof frame->intrinsics ||
      !is_empty_or_sized(depth, 2LL * frame->depth_width * frame->depth_height) ||
      !is_empty_or_sized(pose, 12 * sizeof(float)) || !is_empty_or_sized(left, joints_size) ||
      !is_empty_or_sized(right, joints_size))
    return "An array of the frame has the wrong size.";
  memcpy(frame->intrinsics, intrinsics->data, sizeof frame->intrinsics);
  return NULL;
}

#define METHOD(name) static const char *name(RlEstimator *estimator, const Argument *arguments, Variant *result)

METHOD(load_runtime) { return rl_load_runtime(NULL); }

METHOD(load_graph) {
  return rl_load_graph(estimator, arguments[0].text, arguments[1].data, arguments[1].size, arguments[2].text,
                       arguments[3].data, arguments[3].size);
}

METHOD(get_image_size) {
  int32_t size[2];
  rl_get_image_size(estimator, &size[0], &size[1]);
  create_variant(result, TYPE(VECTOR2I), size);
  return NULL;
}

METHOD(estimate_light) {
  RlFrame frame;
  RETURN_IF_ERROR(read_frame(arguments, &frame));
  return rl_estimate_light(estimator, &frame);
}

METHOD(estimate_hands) {
  RlFrame frame;
  RETURN_IF_ERROR(read_frame(arguments, &frame));
  return rl_estimate_hands(estimator, &frame);
}

METHOD(get_tensor) {
  int32_t count;
  const float *values = rl_get_tensor(estimator, arguments[0].number, arguments[1].text, &count);
  return return_bytes(result, values, count * sizeof(float));
}

METHOD(get_shape_id) {
  int64_t shape_id = rl_get_shape_id(estimator);
  create_variant(result, TYPE(INT), &shape_id);
  return NULL;
}

METHOD(set_points) {
  if (arguments[1].size != 3 * arguments[0].size) return "Each point needs an id and 3 coordinates.";
  return rl_set_points(estimator, arguments[0].data, arguments[1].data, arguments[0].size / sizeof(int32_t));
}

METHOD(recentre) {
  if (!is_empty_or_sized(arguments, 12 * sizeof(float))) return "old_to_new needs 12 floats.";
  return rl_recentre(estimator, arguments[0].data);
}

METHOD(save_room) {
  const uint8_t *bytes;
  int32_t size;
  RETURN_IF_ERROR(rl_save_room(estimator, &bytes, &size));
  return return_bytes(result, bytes, size);
}

METHOD(restore_room) { return rl_restore_room(estimator, arguments[0].data, arguments[0].size); }

METHOD(check_step) {
  float error, time_s;
  RETURN_IF_ERROR(rl_check_step(estimator, arguments[0].text, arguments[1].data, arguments[1].size, &error, &time_s));
  return return_bytes(result, (float[]){error, time_s}, 2 * sizeof(float));
}

#define FRAME_SIGNATURE "bnnbnnbbbbnnn"
static const Method METHODS[] = {
    {"load_runtime", "", load_runtime},
    {"load_graph", "sbsb", load_graph},
    {"get_image_size", "", get_image_size},
    {"estimate_light", FRAME_SIGNATURE, estimate_light},
    {"estimate_hands", FRAME_SIGNATURE, estimate_hands},
    {"get_tensor", "ns", get_tensor},
    {"get_shape_id", "", get_shape_id},
    {"set_points", "bb", set_points},
    {"recentre", "b", recentre},
    {"save_room", "", save_room},
    {"restore_room", "b", restore_room},
    {"check_step", "sb", check_step},
};

static void call_method(void *user_data, void *estimator, const GDExtensionConstVariantPtr *variants,
                        GDExtensionInt count, void *result, GDExtensionCallError *call_error) {
  const Method *method = user_data;
  Argument arguments[MAX_ARGUMENT_COUNT] = {0};
  bool is_valid = estimator && (size_t)count == strlen(method->signature);
  for (int index = 0; is_valid && index < count; index++)
    is_valid = read_argument(variants[index], method->signature[index], &arguments[index]);
  const char *error = is_valid ? method->function(estimator, arguments, result)
                               : "The addon and its native library do not match. Run `roomlight install godot` again.";
  if (error) return_text(result, error);
}

static GDExtensionObjectPtr create_instance(void *user_data, GDExtensionBool notify) {
  GDExtensionObjectPtr object = GODOT(ClassdbConstructObject2, classdb_construct_object2)(&parent_name);
  GODOT(ObjectSetInstance, object_set_instance)(object, &class_name, rl_create_estimator());
  return object;
}

static void free_instance(void *user_data, void *estimator) { rl_destroy_estimator(estimator); }

static void register_method(const Method *method) {
  enum { PROPERTY_USAGE_NIL_IS_VARIANT = 1 << 17 };
  void *name, *empty = NULL;
  create_name(&name, method->name);
  GDExtensionPropertyInfo any = {TYPE(NIL), &empty, &empty, 0, &empty, PROPERTY_USAGE_NIL_IS_VARIANT};
  GDExtensionClassMethodInfo info = {
      .name = &name,
      .method_userdata = (void *)method,
      .call_func = call_method,
      .method_flags = GDEXTENSION_METHOD_FLAG_NORMAL | GDEXTENSION_METHOD_FLAG_VARARG,
      .has_return_value = true,
      .return_value_info = &any,
  };
  GODOT(ClassdbRegisterExtensionClassMethod, classdb_register_extension_class_method)(library, &class_name, &info);
}

static void initialize(void *user_data, GDExtensionInitializationLevel level) {
  if (level != GDEXTENSION_INITIALIZATION_SCENE) return;
  create_name(&class_name, "RoomlightNative");
  create_name(&parent_name, "RefCounted");
  create_name(&size_name, "size");
  create_name(&resize_name, "resize");
  static const GDExtensionClassCreationInfo4 info = {
      .is_exposed = true, .create_instance_func = create_instance, .free_instance_func = free_instance};
  GODOT(ClassdbRegisterExtensionClass5, classdb_register_extension_class5)(library, &class_name, &parent_name, &info);
  for (size_t index = 0; index < sizeof METHODS / sizeof *METHODS; index++) register_method(&METHODS[index]);
}

static void deinitialize(void *user_data, GDExtensionInitializationLevel level) {
  if (level == GDEXTENSION_INITIALIZATION_SCENE)
    GODOT(ClassdbUnregisterExtensionClass, classdb_unregister_extension_class)(library, &class_name);
}

RL_EXPORT GDExtensionBool rl_initialize_godot(GDExtensionInterfaceGetProcAddress get_address,
                                              GDExtensionClassLibraryPtr own_library,
                                              GDExtensionInitialization *initialization) {
  get_proc_address = get_address;
  library = own_library;
  *initialization = (GDExtensionInitialization){GDEXTENSION_INITIALIZATION_SCENE, NULL, initialize, deinitialize};
  return true;
}
