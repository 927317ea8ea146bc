namespace CovaryRelations
{
    using System;
    using System.Collections;
    using System.Collections.Generic;
    using System.Linq;
    using System.Reflection;
    using UnityEngine;
    using UnityEngine.SceneManagement;
    using Object = UnityEngine.Object;

    /// <summary>A recipe for a scene around one component. Each question builds it, and takes it down again.</summary>
    internal sealed class Recipe
    {
        private readonly Type type;

        public Recipe(Type type) => this.type = type;

        /// <summary>The parts that are set before the first call.</summary>
        public Dictionary<string, Value> Parts { get; private set; } = new Dictionary<string, Value>();

        /// <summary>The parts that have been set since the last one.</summary>
        public Dictionary<string, Value> Known { get; private set; } = new Dictionary<string, Value>();

        private Action<object>[] Steps { get; set; } = new Action<object>[0];

        public Recipe With(string path, Value part)
        {
            var next = Steps.Length == 0 ? (Recipe)MemberwiseClone() : Then(actor => Set(actor, path, part));
            next.Parts = Steps.Length == 0 ? new Dictionary<string, Value>(Parts) { [path] = part } : Parts;
            next.Known = Known.Where(own => !own.Key.StartsWith(path + ".") && !path.StartsWith(own.Key + "."))
                .ToDictionary(own => own.Key, own => own.Value);
            next.Known[path] = part;
            return next;
        }

        public Recipe Then(Action<object> step) =>
            new Recipe(type) { Parts = Parts, Steps = Steps.Concat(new[] { step }).ToArray() };

        public Value Ask(Func<object, object> question)
        {
            var before = SceneManager.GetActiveScene().GetRootGameObjects();
            try
            {
                var actor = Build();
                Array.ForEach(Steps, step => step(actor));
                return Laws.Of(question(actor));
            }
            finally
            {
                SceneManager.GetActiveScene().GetRootGameObjects().Except(before).ToList().ForEach(Object.DestroyImmediate);
            }
        }

        private static void Set(object actor, string path, Value part)
        {
            if (path == "seed")
            {
                UnityEngine.Random.InitState((int)part.Float);
                return;
            }
            var names = path.Split('.');
            Reflect.Write(Reflect.Read(actor, names[0]), names, 1, part);
        }

        /// <summary>The parts are set before the component wakes, as a scene file would, and again after it has.</summary>
        private object Build()
        {
            new GameObject("Main Camera") { tag = "MainCamera" }.AddComponent<Camera>();
            var host = new GameObject(type.Name);
            host.SetActive(false);
            var actor = type.IsSubclassOf(typeof(Component)) ? host.AddComponent(type)
                : type.IsSubclassOf(typeof(ScriptableObject)) ? ScriptableObject.CreateInstance(type) : (object)type;
            // To move a parent is to move its children, so parents come first.
            var absent = Parts.Where(part => part.Value.It == null).Select(part => part.Key + ".").ToList();
            var parts = Parts.Where(part => !absent.Any(part.Key.StartsWith))
                .OrderBy(part => !(part.Key + ".").Contains(".parent.")).ToList();
            Reflect.Wire(actor);
            parts.ForEach(part => Set(actor, part.Key, part.Value));
            host.SetActive(true);
            foreach (var message in Application.isPlaying ? new[] { "Start" } : new[] { "Awake", "OnEnable", "Start" })
            {
                Reflect.Send(actor, message);
            }
            parts.ForEach(part => Set(actor, part.Key, part.Value));
            return actor;
        }
    }

    public static partial class Laws
    {
        public static Value Scene(string path) => Of(new Recipe((Type)Class(path).It));
    }

    public sealed partial class Value
    {
        /// <summary>A scene in which the parts at these paths have moved.</summary>
        public Value Each(Func<Value, Value> motion, params string[] paths) =>
            paths.Aggregate(this, (scene, path) => scene.With(path, motion(Get(path))));

        /// <summary>An object in a scene is seen as its pose.</summary>
        static partial void Freeze(ref object given)
        {
            var body = Reflect.TransformOf(given);
            given = body != null ? new Pose(body.position, body.rotation) : given is Object gone && gone == null ? null : given;
        }

        partial void Recall(string path, ref Value known) => (It as Recipe)?.Known.TryGetValue(path, out known);

        partial void Describe(string path, Value part, ref Value changed) =>
            changed = It is Recipe recipe ? Laws.Of(recipe.With(path, part)) : null;

        partial void Perform(Func<object, object> action, bool isKept, ref Value result) =>
            result = !(It is Recipe recipe) ? null : isKept ? Laws.Of(recipe.Then(actor => action(actor))) : recipe.Ask(action);

        partial void Move(char motion, Value by, ref Value moved)
        {
            var turn = motion == 'r' ? (Quaternion)by.It : Quaternion.identity;
            switch (It)
            {
                case null:
                    moved = this;
                    break;
                case Quaternion rotation:
                    moved = Laws.Of(turn * rotation);
                    break;
                case Pose pose:
                    moved = Laws.Of(new Pose((Vector3)Laws.Of(pose.position).Moved(motion, by).It, turn * pose.rotation));
                    break;
                case Ray ray:
                    moved = Laws.Of(new Ray((Vector3)Laws.Of(ray.origin).Moved(motion, by).It, turn * ray.direction));
                    break;
                case Vector2 _:
                case Vector3 _:
                    moved = motion == 't' ? this + by : motion == 's' ? this * by : by * this;
                    break;
            }
        }
    }

    public sealed partial class Within
    {
        /// <summary>A quaternion and its negation are one rotation.</summary>
        partial void CompareFigures(object a, object b, ref bool? areSame)
        {
            double[] Numbers(object figure, double sign) => Reflect.Fields(figure).Select(x => sign * x.Float).ToArray();
            if (a is Vector2 || a is Vector3 || a is Quaternion)
            {
                var isOpposite = a is Quaternion turn && Quaternion.Dot(turn, (Quaternion)b) < 0;
                areSame = Close(Numbers(a, isOpposite ? -1 : 1), Numbers(b, 1));
            }
        }
    }

    internal static partial class Reflect
    {
        public static Transform TransformOf(object thing) => !(thing is Object own) || own == null ? null
            : thing is GameObject host ? host.transform : (thing as Component)?.transform;

        public static void Send(object actor, string message)
        {
            var methods = Lineage(actor is Type ? null : actor.GetType()).SelectMany(type => Overloads(type, message));
            methods.FirstOrDefault(method => Inputs(method).Length == 0)?.Invoke(actor, null);
        }

        /// <summary>Fills the fields that a designer would have.</summary>
        public static void Wire(object actor)
        {
            var own = Lineage(actor is Type ? null : actor.GetType()).Where(type => type.Assembly != typeof(Object).Assembly);
            foreach (var field in own.SelectMany(type => type.GetFields(Declared & ~BindingFlags.Static)))
            {
                if (!field.IsInitOnly && (field.IsPublic || field.IsDefined(typeof(SerializeField))))
                {
                    var value = field.GetValue(actor);
                    Furnish(field.FieldType, field.Name, ref value);
                    field.SetValue(actor, value);
                }
            }
        }

        static partial void ReadSpecial(object owner, string name, MemberInfo member, ref object found, ref bool isFound)
        {
            isFound = true;
            if (name == "this" || (name == "camera" && member?.DeclaringType.Assembly != owner?.GetType().Assembly))
            {
                found = name == "this" ? owner : Camera.main;
            }
            else if (owner is Object thing && !(member is FieldInfo) && (thing == null || name == "destroyed"))
            {
                found = name == "destroyed" ? (object)(thing == null) : null;
            }
            else
            {
                var type = member != null || TransformOf(owner) == null ? null
                    : Named(name) ?? Named("UnityEngine." + name) ?? Named("UnityEngine.UI." + name) ?? Named("TMPro." + name);
                found = type == null ? null : Attach(TransformOf(owner).gameObject, type);
                isFound = found != null;
            }
        }

        static partial void Furnish(Type type, string name, ref object thing)
        {
            if (type == null || (thing is Object existing ? existing != null : thing != null))
            {
                return;
            }
            if (type == typeof(GameObject) || (type.IsSubclassOf(typeof(Component)) && !type.IsAbstract))
            {
                var isCamera = type == typeof(Camera) || (name.ToLowerInvariant().Contains("camera") && !type.IsSubclassOf(typeof(Behaviour)));
                var host = isCamera ? Camera.main.gameObject : new GameObject(name);
                thing = type == typeof(GameObject) ? host : (object)Attach(host, type);
            }
            else if (type == typeof(string) || typeof(IList).IsAssignableFrom(type))
            {
                thing = type == typeof(string) ? "" : Collection(new List<Value>(), type, name);
            }
            else if (type.IsSubclassOf(typeof(ScriptableObject)) && !type.IsAbstract)
            {
                thing = ScriptableObject.CreateInstance(type);
            }
            else if (!type.IsSubclassOf(typeof(Object)) && !type.IsAbstract && type.GetConstructor(Type.EmptyTypes) != null)
            {
                thing = Activator.CreateInstance(type);
            }
        }

        /// <summary>An object that is there already is moved, so that whatever else refers to it follows.</summary>
        static partial void Place(object owner, string name, Value part, ref bool isPlaced)
        {
            if (part.It is Pose pose && TransformOf(Read(owner, name)) is Transform body)
            {
                body.SetPositionAndRotation(pose.position, pose.rotation);
                isPlaced = true;
            }
        }

        static partial void Embody(Value value, Type type, string name, ref object thing)
        {
            if (value.It as string == type.Name && type.IsSubclassOf(typeof(Component)))
            {
                Furnish(type, name, ref thing);
            }
            else if (value.It is Pose pose && type.IsSubclassOf(typeof(Object)))
            {
                Furnish(type, name, ref thing);
                TransformOf(thing).SetPositionAndRotation(pose.position, pose.rotation);
            }
        }

        private static Component Attach(GameObject host, Type type)
        {
            var concrete = type == typeof(Renderer) ? typeof(MeshRenderer) : type == typeof(Collider) ? typeof(BoxCollider) : type;
            var found = host.GetComponent(type);
            return found != null ? found : host.AddComponent(concrete);
        }
    }
}
