//! Reads a module's types and functions.

use covary_core::value::Op;
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{
    Attribute, Block, Fields, FnArg, ImplItem, Item, ItemImpl, Pat, ReturnType, Signature, TraitItem, Type,
    Visibility,
};

use super::generics::{Concrete, first_argument, implementations, last_name, path_and_arguments};
use super::modules::{Walker, doc};
use super::{Closures, Facts, Field, Function, Owner, Param, TypeItem, Variant, law_name};
use crate::body::Body;

/// Traits whose one method is an operator of laws.
const OPERATORS: [(&str, Op); 17] = [
    ("Hash", Op::Hash),
    ("Add", Op::Add),
    ("Sub", Op::Sub),
    ("Mul", Op::Mul),
    ("Div", Op::Div),
    ("Rem", Op::Mod),
    ("BitAnd", Op::BitAnd),
    ("BitOr", Op::BitOr),
    ("BitXor", Op::BitXor),
    ("Shl", Op::Shl),
    ("Shr", Op::Shr),
    ("Neg", Op::Neg),
    ("Not", Op::Invert),
    ("Index", Op::Index),
    ("PartialEq", Op::Eq),
    ("Display", Op::Str),
    ("Debug", Op::Repr),
];

/// What a type says of its own parameters outweighs any number of its implementations.
const DECLARED_VOTES: usize = 1000;

/// What surrounds a function.
#[derive(Default)]
struct Context {
    owner: Option<Owner>,
    concrete: Concrete,
    /// What stands before the function's name in a call.
    prefix: String,
    obstacle: Option<&'static str>,
}

fn is_pub(visibility: &Visibility) -> bool {
    matches!(visibility, Visibility::Public(_))
}

impl Walker<'_> {
    pub(super) fn item(&mut self, module: usize, item: &Item, concrete: &Concrete, siblings: &[Item]) {
        match item {
            Item::Fn(own) => {
                let context =
                    Context { prefix: "self::".into(), concrete: concrete.clone(), ..Context::default() };
                self.function(module, &context, &own.attrs, is_pub(&own.vis), &own.sig, &own.block)
            }
            Item::Impl(own) if self.cfg.allows(&own.attrs) => self.implementation(module, own, concrete),
            Item::Trait(own) if self.cfg.allows(&own.attrs) => {
                self.source.traits.push(super::TraitItem {
                    module,
                    name: own.ident.unraw().to_string(),
                    is_pub: is_pub(&own.vis),
                });
                self.default_methods(module, own, concrete, siblings)
            }
            Item::Struct(own) if self.cfg.allows(&own.attrs) => {
                let variants = vec![self.variant(module, String::new(), &own.fields)];
                self.add_type(
                    module,
                    &own.attrs,
                    &own.ident,
                    &own.generics,
                    TypeItem { variants, is_pub: is_pub(&own.vis), ..TypeItem::default() },
                );
            }
            Item::Enum(own) if self.cfg.allows(&own.attrs) => {
                let compiled = own.variants.iter().filter(|variant| self.cfg.allows(&variant.attrs));
                let variants =
                    compiled.map(|own| self.variant(module, own.ident.to_string(), &own.fields)).collect();
                let item =
                    TypeItem { variants, is_enum: true, is_pub: is_pub(&own.vis), ..TypeItem::default() };
                self.add_type(module, &own.attrs, &own.ident, &own.generics, item);
            }
            _ => {}
        }
    }

    /// As the source has it, on one line.
    fn written(&self, module: usize, node: &impl Spanned) -> String {
        let text = &self.source.files[self.source.modules[module].file].text;
        text.get(node.span().byte_range())
            .unwrap_or_default()
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ")
    }

    fn variant(&self, module: usize, name: String, fields: &Fields) -> Variant {
        let field = |(place, field): (usize, &syn::Field)| Field {
            member: field.ident.as_ref().map_or(place.to_string(), ToString::to_string),
            declared: self.written(module, &field.ty),
            is_pub: is_pub(&field.vis),
        };
        Variant {
            name,
            fields: fields
                .iter()
                .filter(|field| self.cfg.allows(&field.attrs))
                .enumerate()
                .map(field)
                .collect(),
        }
    }

    fn add_type(
        &mut self,
        module: usize,
        attributes: &[Attribute],
        name: &syn::Ident,
        generics: &syn::Generics,
        item: TypeItem,
    ) {
        let own = |param: &syn::GenericParam| match param {
            syn::GenericParam::Type(own) => Some(own.ident.to_string()),
            syn::GenericParam::Const(_) => Some(String::new()),
            syn::GenericParam::Lifetime(_) => None,
        };
        let names = Vec::from_iter(generics.params.iter().filter_map(own));
        let concrete = self.implementers.with_arguments(&name.to_string(), &names, generics);
        self.vote(&name.to_string(), &names, generics, &concrete, DECLARED_VOTES);
        let derived = self.cfg.in_force(attributes).into_iter().filter(|meta| meta.path().is_ident("derive"));
        let derived = String::from_iter(derived.map(|meta| meta.to_token_stream().to_string()));
        self.source.types.push(TypeItem {
            path: format!("{}.{}", self.source.modules[module].path, law_name(&name.unraw().to_string())),
            module,
            line: name.span().start().line as u32,
            doc: doc(attributes),
            name: name.to_string(),
            spelled: format!("{name}{}", concrete.arguments(generics, true, |_| false)),
            derives: covary_core::names::identifiers(&derived).map(str::to_owned).collect(),
            ..item
        });
    }

    /// Notes what `generics` suggest for those of them that are, by `names`, the arguments of a type.
    fn vote(
        &mut self,
        ty: &str,
        names: &[String],
        generics: &syn::Generics,
        concrete: &Concrete,
        weight: usize,
    ) {
        for param in generics.type_params() {
            let place = names.iter().position(|name| param.ident == name);
            if let Some((place, choice)) = place.zip(concrete.suggestion(param, generics)) {
                *self.source.votes.entry((ty.into(), place)).or_default().entry(choice).or_default() +=
                    weight;
            }
        }
    }

    /// Each is called on a type of the same module that leaves it as it is.
    fn default_methods(
        &mut self,
        module: usize,
        item: &syn::ItemTrait,
        concrete: &Concrete,
        siblings: &[Item],
    ) {
        for member in &item.items {
            let TraitItem::Fn(syn::TraitItemFn { attrs, sig, default: Some(block), .. }) = member else {
                continue;
            };
            let overrides = |own: &ImplItem| matches!(own, ImplItem::Fn(own) if own.sig.ident == sig.ident);
            let heir =
                implementations(item, siblings, &self.cfg).find(|own| !own.items.iter().any(overrides));
            let own = heir.map(|own| concrete.spell(&own.self_ty)).unwrap_or_default();
            let context = Context {
                owner: Some(Owner { name: item.ident.unraw().to_string(), ..Owner::default() }),
                prefix: format!("<{own} as self::{}>::", item.ident),
                obstacle: own
                    .is_empty()
                    .then_some("it is a trait's default method, and no type beside the trait uses it"),
                concrete: concrete.clone().knowing("Self", own),
            };
            self.function(module, &context, attrs, is_pub(&item.vis), sig, block);
        }
    }

    fn implementation(&mut self, module: usize, item: &ItemImpl, concrete: &Concrete) {
        let (mut qualifiers, arguments) = path_and_arguments(&item.self_ty);
        let name = qualifiers.pop().unwrap_or("value".into());
        let concrete = concrete.with_arguments(&name, &arguments, &item.generics);
        self.vote(&name, &arguments, &item.generics, &concrete, 1);
        let own = concrete.spell(&item.self_ty);
        let interface = item.trait_.as_ref().map(|(_, path, _)| path);
        let concrete = concrete.knowing("Self", own.clone());
        let named = |last: &syn::PathSegment| {
            (last.ident.to_string(), first_argument(last).and_then(last_name).unwrap_or_default())
        };
        let context = Context {
            owner: Some(Owner {
                name,
                qualifiers,
                interface: interface.and_then(|path| path.segments.last()).map(named),
            }),
            prefix: match interface {
                Some(path) => format!("<{own} as {}>::", concrete.substitute(path.to_token_stream())),
                None => format!("<{own}>::"),
            },
            concrete,
            obstacle: None,
        };
        for method in
            item.items.iter().filter_map(|item| if let ImplItem::Fn(own) = item { Some(own) } else { None })
        {
            let is_pub = interface.is_some() || is_pub(&method.vis);
            self.function(module, &context, &method.attrs, is_pub, &method.sig, &method.block);
        }
    }

    fn function(
        &mut self,
        module: usize,
        context: &Context,
        attributes: &[Attribute],
        is_pub: bool,
        signature: &Signature,
        block: &Block,
    ) {
        let marks = |own: &Attribute| {
            own.path().segments.last().is_some_and(|last| last.ident == "test" || last.ident == "bench")
        };
        if attributes.iter().any(marks) {
            return;
        } else if !self.cfg.allows(attributes) {
            self.source.switched_off += 1;
            return;
        }
        let home = &self.source.modules[module];
        let name = signature.ident.unraw().to_string();
        let interface =
            context.owner.as_ref().and_then(|owner| owner.interface.as_ref()).map_or("", |(name, _)| name);
        let operator =
            OPERATORS.iter().find(|(known, _)| *known == interface && name != "ne").map(|(_, op)| *op);
        let concrete = context.concrete.with(&signature.generics);
        let mut params: Vec<Param> = signature
            .inputs
            .iter()
            .enumerate()
            .map(|(place, input)| self.param(module, place, input, &signature.generics, &concrete))
            .collect();
        let call = match operator {
            Some(op @ (Op::Str | Op::Repr | Op::Hash)) => {
                params.truncate(1);
                format!("__covary::{}(|p1| {}{name}(p0, p1))", op.name(), context.prefix)
            }
            _ => call(context, signature, &params, &concrete),
        };
        let obstacle = match () {
            () if signature.unsafety.is_some() => {
                Some("it is unsafe, and Covary cannot know what it requires")
            }
            () if interface == "Drop" => Some("only the compiler can call it"),
            () if name == "main" && !home.path.contains('.') && context.owner.is_none() => {
                Some("it is the program's entry")
            }
            () if !self.krate.is_linkable => {
                Some("it is part of a procedural macro, which only the compiler runs")
            }
            () => context.obstacle,
        };
        let owner = context.owner.as_ref().map(|owner| format!("{}.", owner.name)).unwrap_or_default();
        let id = format!("{}.{owner}{name}", home.path);
        let text = &self.source.files[home.file].text;
        let receiver = signature.receiver().map(|receiver| &*receiver.ty);
        let function = Function {
            body: Body::of(text, attributes, signature, block, &self.cfg),
            id,
            module,
            file: home.file,
            name,
            line: signature.fn_token.span.start().line as u32,
            end_line: block.brace_token.span.close().end().line as u32,
            block: block.brace_token.span.join().byte_range(),
            signature: self.written(module, signature),
            doc: doc(attributes),
            is_pub,
            owner: context.owner.clone(),
            returned: if let ReturnType::Type(_, ty) = &signature.output {
                returned(ty, false)
            } else {
                None
            },
            has_receiver: receiver.is_some(),
            mutates: matches!(receiver, Some(Type::Reference(own)) if own.mutability.is_some()),
            operator,
            call,
            obstacle: obstacle.map(Into::into),
            is_compile_time: self.krate.is_compile_time,
            facts: Facts::of(block),
            params,
            ..Function::default()
        };
        self.source.functions.push(function);
    }

    fn param(
        &self,
        module: usize,
        place: usize,
        input: &FnArg,
        generics: &syn::Generics,
        concrete: &Concrete,
    ) -> Param {
        let FnArg::Typed(own) = input else {
            return Param {
                name: "self".into(),
                annotation: "_".into(),
                declared: "Self".into(),
                closures: None,
            };
        };
        let name = if let Pat::Ident(name) = &*own.pat {
            name.ident.unraw().to_string()
        } else {
            format!("arg{place}")
        };
        let is_open = own.ty.to_token_stream().into_iter().any(|token| token.to_string() == "impl");
        let closures = Closures::of(&own.ty, generics, concrete);
        let annotation = match () {
            () if closures.is_some() => "&'static str".into(),
            () if is_open => concrete.spell(&own.ty),
            () => "_".into(),
        };
        Param { name, annotation, declared: self.written(module, &own.ty), closures }
    }
}

fn call(context: &Context, signature: &Signature, params: &[Param], concrete: &Concrete) -> String {
    let names = |tokens: String| {
        tokens
            .split(|letter: char| !letter.is_alphanumeric() && letter != '_')
            .map(str::to_owned)
            .collect::<Vec<_>>()
    };
    let passed = names(signature.inputs.to_token_stream().to_string());
    let bounds = format!(
        "{} {}",
        signature.generics.params.to_token_stream(),
        signature.generics.where_clause.to_token_stream()
    );
    // What only stands for another parameter's items follows from that one.
    let is_inferred = |name: &str| {
        let after = bounds.split("Item = ").skip(1);
        let is_closure =
            params.iter().flat_map(|own| &own.closures).any(|own| own.parameter.as_deref() == Some(name));
        is_closure
            || (!passed.iter().any(|other| other == name)
                && after.map(|rest| names(rest.into())).any(|rest| rest[0] == name))
    };
    let arguments = concrete.arguments(&signature.generics, false, is_inferred);
    let value = |(place, param): (usize, &Param)| {
        let slot = format!("p{place}");
        param.closures.as_ref().map_or(slot.clone(), |closures| closures.chooser(&slot))
    };
    let values: Vec<String> = params.iter().enumerate().map(value).collect();
    let joint = if arguments.is_empty() { "" } else { "::" };
    let call = format!("{}{}{joint}{arguments}({})", context.prefix, signature.ident, values.join(", "));
    if signature.asyncness.is_some() { format!("__covary::wait({call})") } else { call }
}

fn returned(ty: &Type, is_wrapped: bool) -> Option<(String, bool)> {
    let Type::Path(own) = ty else { return None };
    let last = own.path.segments.last()?;
    let name = last.ident.to_string();
    match first_argument(last).filter(|_| name == "Option" || name.ends_with("Result")) {
        Some(inner) if !is_wrapped => returned(inner, true),
        _ => Some((name, is_wrapped)),
    }
}
